// An engine's node whose listener hears at once when the node moves, also by way of an ancestor.
// A listener hears of one move, and then of no other until someone has read the node's world transform.
// Prints: the ship moves 3 times: the reader hears 3 times and is at x = 3, the flag hears 1 time
// Prints: someone reads the flag's node, and the ship moves: the flag has heard 2 times
// Prints: a listener writes: the camera's listener sees x = 5
// Prints: a listener destroys a node that is yet to hear: that node hears 0 times
// Prints: the ship is destroyed, and then the mast moves: the reader is at x = 20

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

#include <sloth/transform.hpp>

using Transform = sloth::Transform<float>;

class Node;

/// A listener may read, write and destroy any node. It must outlive its own, or be replaced with `listen`.
struct Listener {
    virtual void on_moved(const Node& node) = 0;

protected:
    ~Listener() = default;
};

class Node {
public:
    Node() = default;
    Node(Node&&) = delete;  // The address in the user data would not follow.

    /// The children turn dirty as they become roots, so their listeners have to hear of it.
    ~Node() {
        listen(nullptr);
        write([](Transform& self) { self = Transform(); });
    }

    /// Only a node with a listener has user data, so the search for listeners reads nothing but transforms.
    void listen(Listener* listener) {
        listener_ = listener;
        transform_.set_user_data(listener ? reinterpret_cast<std::uintptr_t>(this) : 0);
        if (listener) {
            static_cast<void>(transform_.world_matrix());  // Only a clean node's listener is told.
        } else {
            std::ranges::replace(waiting, this, nullptr);
        }
    }

    const Transform& read() const { return transform_; }

    /// Every write goes through here. `edit` may write only to the transform that it is given.
    void write(auto&& edit) {
        const std::size_t first = waiting.size();
        find_listeners(transform_);
        edit(transform_);
        // A listener's own writes add to the end of the list, and remove that again before they return.
        for (std::size_t i = first; i < waiting.size(); ++i)
            if (const Node* node = waiting[i]) node->listener_->on_moved(*node);
        waiting.resize(first);
    }

    sloth::Status set_parent(Node* parent, sloth::Keep keep) {
        sloth::Status status{};
        write(
            [&](Transform& self) { status = self.set_parent(parent ? &parent->transform_ : nullptr, keep); });
        return status;
    }

private:
    /// A dirty node's descendants are all dirty, and their listeners have heard. So this visits only the
    /// nodes that the write is about to mark, and a second write before a read visits none.
    static void find_listeners(const Transform& node) {
        if (node.is_dirty()) return;
        if (node.user_data() != 0)
            waiting.push_back(reinterpret_cast<Node*>(static_cast<std::uintptr_t>(node.user_data())));
        for (const Transform& child : node.children()) find_listeners(child);
    }

    static inline thread_local std::vector<Node*> waiting;
    Transform transform_;
    Listener* listener_ = nullptr;
};

// ---- The rest tries it out.

void move_to(Node& node, float x) {
    node.write([&](Transform& self) { self.set_local_position({x, 0, 0}); });
}

/// Like a culling box: it only notes that it is out of date, and reads later.
struct Flag final : Listener {
    int heard = 0;
    void on_moved(const Node&) override { ++heard; }
};

/// Like a sound source: it reads at once, so it hears of every move.
struct Reader final : Listener {
    int heard = 0;
    float x = 0;
    void on_moved(const Node& node) override {
        ++heard;
        x = node.read().world_position().x;
    }
};

struct Follow final : Listener {
    Node* follower = nullptr;
    void on_moved(const Node& node) override { move_to(*follower, node.read().world_position().x); }
};

struct Destroy final : Listener {
    std::unique_ptr<Node> victim = std::make_unique<Node>();
    void on_moved(const Node&) override { victim.reset(); }
};

int main() {
    Reader reader, camera_reader;
    Flag flag, victim_flag;
    Follow follow;
    Destroy destroy;
    auto ship = std::make_unique<Node>();
    Node mast, bell, sail, camera;
    mast.set_parent(ship.get(), sloth::Keep::local);
    bell.set_parent(&mast, sloth::Keep::local);
    sail.set_parent(&mast, sloth::Keep::local);
    bell.listen(&reader);
    sail.listen(&flag);

    for (const float x : {1.0F, 2.0F, 3.0F}) move_to(*ship, x);
    std::printf(
        "the ship moves 3 times: the reader hears %d times and is at x = %g, the flag hears %d time\n",
        reader.heard, reader.x, flag.heard);
    static_cast<void>(sail.read().world_matrix());
    move_to(*ship, 4);
    std::printf("someone reads the flag's node, and the ship moves: the flag has heard %d times\n",
                flag.heard);

    follow.follower = &camera;
    sail.listen(&follow);
    camera.listen(&camera_reader);
    move_to(*ship, 5);
    std::printf("a listener writes: the camera's listener sees x = %g\n", camera_reader.x);

    sail.listen(&destroy);
    destroy.victim->set_parent(&sail, sloth::Keep::local);
    destroy.victim->listen(&victim_flag);
    move_to(*ship, 6);
    std::printf("a listener destroys a node that is yet to hear: that node hears %d times\n",
                victim_flag.heard);

    ship.reset();
    move_to(mast, 20);
    std::printf("the ship is destroyed, and then the mast moves: the reader is at x = %g\n", reader.x);
}
