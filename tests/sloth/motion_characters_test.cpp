// A history captures the poses that its nodes own, and knows no node or joint by its address.

#include "support/rig.hpp"
#include "support/ticking.hpp"

using namespace test;

namespace motion_characters_test {

/// A knight whose arm of 1 m holds a sword. The first capture has seen them.
template <class Scene>
struct Knight : Scene {
    std::size_t body = this->add(), sword = this->add();
    sloth::Pose<float>* pose = &this->add_pose(body, two_joints());

    Knight() {
        pose->set_local_position(1, {1, 0, 0});
        CHECK(this->attach(sword, body, 1) == Status::ok);
        this->capture();
    }

    void turn_arm(float degrees) { pose->set_local_rotation(0, roll(degrees)); }

    /// Whether the skin's hand and the sword are both drawn where an arm at this angle ends.
    bool is_drawn_at(float degrees, float alpha) {
        const glm::vec3 hand = this->place(body, alpha) + roll(degrees) * glm::vec3(1, 0, 0);
        return gap(glm::vec3((this->at(body, alpha) * pose->model_matrix(1, alpha))[3]), hand) < 1e-5 &&
               gap(this->place(sword, alpha), hand) < 1e-5;
    }
};

TEST_CASE_TEMPLATE("neither a second history nor pose.capture() stops an owned pose", Scene, EACH_TICKING) {
    Knight<Scene> knight;
    decltype(knight.history) second;
    for (int tick = 1; tick < 8; ++tick) {
        CAPTURE(tick);
        const auto disturb = [&] {
            knight.pose->capture();
            second.capture(knight.source);
        };
        // The arm rests in the last two ticks.
        knight.turn_arm(20.0F * static_cast<float>((std::min)(tick, 5)));
        if (tick % 2 == 0) disturb();
        knight.capture();
        if (tick % 2 == 1) disturb();
        knight.pose->capture();
        CHECK(knight.is_drawn_at(tick <= 5 ? 20.0F * static_cast<float>(tick) - 10 : 100, 0.5F));
    }
}

TEST_CASE_TEMPLATE("a history that captures in every frame leaves the pose to that of the ticks", Scene,
                   EACH_TICKING) {
    Knight<Scene> knight;
    decltype(knight.history) of_frames;
    of_frames.capture(knight.source);
    of_frames.teleport(knight.source, knight.name(knight.body));
    of_frames.capture(knight.source);
    for (const float degrees : {40.0F, 80.0F}) {
        knight.turn_arm(degrees - 5);
        of_frames.capture(knight.source);
        knight.turn_arm(degrees);
        knight.capture();
        for (int frame = 0; frame < 3; ++frame) of_frames.capture(knight.source);
        CHECK(knight.is_drawn_at(degrees - 20, 0.5F));
    }
}

TEST_CASE_TEMPLATE("a pose goes on when its history is dropped or lies idle", Scene, EACH_TICKING) {
    Knight<Scene> knight;
    auto first = std::move(knight.history);
    SUBCASE("idle") {}
    SUBCASE("dropped") { first = {}; }
    knight.history = {};
    knight.capture();
    knight.turn_arm(40);
    knight.capture();
    CHECK(knight.is_drawn_at(20, 0.5F));

    // With no history left, the pose's own capture() moves it on.
    first = {};
    knight.history = {};
    knight.turn_arm(80);
    knight.pose->capture();
    CHECK(gap(knight.pose->model_matrix(0, 0.5F), glm::mat4_cast(roll(60))) < 1e-5);
}

TEST_CASE_TEMPLATE("a teleport keeps the sword on the drawn hand", Scene, EACH_TICKING) {
    Knight<Scene> knight;
    knight.turn_arm(30);
    SUBCASE("of the knight, which cuts his animation") {
        knight[knight.body].set_local_position({100, 0, 0});
        knight.history.teleport(knight.source, knight.name(knight.body));
        knight.capture();
        CHECK((knight.is_drawn_at(30, 0.25F) && knight.place(knight.body, 0.25F).x == 100));
    }
    SUBCASE("of the sword alone") {
        const std::size_t gem = knight.add(knight.sword);
        knight.history.teleport(knight.source, knight.name(knight.sword));
        knight.capture();
        CHECK(knight.is_drawn_at(7.5F, 0.25F));
        CHECK(gap(knight.place(gem, 0.25F), knight.place(knight.sword, 0.25F)) < 1e-5);
    }
}

TEST_CASE_TEMPLATE("a replaced pose gives one picture, wherever it is allocated", Scene, EACH_TICKING) {
    Knight<Scene> knight;
    sloth::Skeleton<float> longer;
    CHECK(longer.assign({-1, 0, 1}) == Status::ok);
    float degrees = 20;
    SUBCASE("of the same joints: it turns") { *knight.pose = two_joints(); }
    SUBCASE("of other joints: it cuts") { *knight.pose = sloth::Pose(longer), degrees = 40; }
    knight.pose->set_local_position(1, {1, 0, 0});
    knight.turn_arm(40);
    knight.capture();
    CHECK(knight.is_drawn_at(degrees, 0.5F));
}

TEST_CASE_TEMPLATE("a new or teleported node stands still below a replaced pose", Scene, EACH_TICKING) {
    Knight<Scene> knight;
    const std::size_t ribbon = knight.add(knight.sword), flame = knight.add(knight.sword);
    const std::size_t imp = knight.add(knight.sword), fork = knight.add();
    knight.add_pose(imp, two_joints());
    CHECK(knight.attach(fork, imp, 1) == Status::ok);
    knight.capture();

    sloth::Skeleton<float> longer;
    CHECK(longer.assign({-1, 0, 1}) == Status::ok);
    *knight.pose = sloth::Pose(longer);
    knight[knight.body].set_local_position({8, 0, 0});
    const std::size_t gem = knight.add(knight.sword), hat = knight.add();
    CHECK(knight.attach(hat, imp, 0) == Status::ok);
    for (const std::size_t each : {flame, fork}) knight.history.teleport(knight.source, knight.name(each));
    knight.capture();

    // The fork is teleported on a joint, so it follows that joint.
    for (const std::size_t each : {knight.sword, ribbon, imp, fork}) CHECK(knight.place(each, 0.25F).x == 2);
    for (const std::size_t each : {gem, hat, flame}) CHECK(knight.place(each, 0.25F).x == 8);
}

TEST_CASE("a pose is free again once another character has taken its slot") {
    Knight<TickingNodes<float>> knight;
    knight.destroy(knight.sword);
    knight.source.untrack(knight.name(knight.body));
    knight.add_pose(knight.add(), two_joints());
    knight.capture();
    knight.turn_arm(40);
    knight.pose->capture();
    CHECK(gap(knight.pose->model_matrix(0, 0.5F), glm::mat4_cast(roll(20))) < 1e-5);
}

TEST_CASE("a rollback by std::swap keeps what was drawn last, for the motion vectors") {
    TickingWorld game;
    const std::size_t ship = game.add();
    sloth::Motion<float> drawn;
    const auto draw_at = [&](float x) {
        game[ship].set_local_position({x, 0, 0});
        game.capture();
        game.history.begin_frame(1);
        game.history.drain_drawn(0, [&](std::uint32_t, const sloth::Motion<float>& pair) { drawn = pair; });
    };
    draw_at(1);
    TickingWorld saved = game;
    draw_at(10);
    std::swap(game, saved);
    draw_at(2);
    CHECK((drawn.previous[3].x == 10 && drawn.current[3].x == 2));
}

TEST_CASE("the sword is on the drawn hand after a rollback of the world alone") {
    Knight<TickingWorld> knight;
    const auto saved = knight.source;
    knight.turn_arm(90);
    knight.capture();
    knight.source = saved;
    knight.turn_arm(10);
    knight.capture();
    CHECK(knight.is_drawn_at(50, 0.5F));
}

TEST_CASE("an untracked sword is drawn on the drawn hand, and an untracked knight's legs move") {
    Knight<TickingNodes<float>> knight;
    SUBCASE("the sword") { knight.source.untrack(knight.name(knight.sword)); }
    SUBCASE("the knight") { knight.source.untrack(knight.name(knight.body)); }
    knight.capture();
    knight.turn_arm(40);
    knight.capture();
    CHECK(gap(knight.place(knight.sword, 0.5F), roll(20) * glm::vec3(1, 0, 0)) < 1e-5);

    CHECK(knight.attach(knight.sword, knight.body, 0) == Status::ok);
    knight.capture();
    knight.pose->set_local_position(1, {3, 0, 0});
    knight.capture();
    CHECK(gap(glm::vec3(knight.pose->model_matrix(1, 0.5F)[3]), roll(40) * glm::vec3(2, 0, 0)) < 1e-5);
}

struct Actor {
    Node root, mesh;
    float x = 0;
};

TEST_CASE("untracked roots keep their identity in a vector that is sorted and grows") {
    sloth::ChangeTracker<Node> tracker, other_tracker;
    sloth::MotionHistory<Node> history;
    Random<float> random(1);
    std::vector<Actor> actors(200);
    for (Actor& actor : actors) {
        actor.root.add_child(actor.mesh);
        actor.root.set_local_position({actor.x = random.between(0, 60), 0, 0});
        actor.mesh.set_local_position({0, 0, 1});
        tracker.track(actor.mesh);
    }
    history.capture(tracker);
    for (int tick = 1; tick < 6; ++tick) {
        for (Actor& actor : actors) {
            actor.root.set_local_trs({{actor.x += 0.01F, 0, 0}, yaw(60.0F * static_cast<float>(tick))});
            actor.root.set_user_data(random.below(1000));
            random.one_in(2) ? void(other_tracker.track(actor.root)) : other_tracker.untrack(actor.root);
        }
        std::sort(actors.begin(), actors.end(),
                  [](const Actor& a, const Actor& b) { return a.root.user_data() < b.root.user_data(); });
        history.capture(tracker);
        const glm::vec3 offset = yaw(60.0F * static_cast<float>(tick) - 30) * glm::vec3(0, 0, 1);
        for (const Actor& actor : actors)
            CHECK(gap(glm::vec3(history.interpolate(tracker, actor.mesh, 0.5F)[3]),
                      glm::vec3(actor.x - 0.005F, 0, 0) + offset) < 1e-4);
    }

    actors.reserve(1000);
    actors[0].root.set_local_trs({{7, 0, 0}});
    CHECK(history.snap(tracker, actors[0].root) == Status::ok);
    CHECK(gap(glm::vec3(history.interpolate(tracker, actors[0].mesh, 0.5F)[3]), {7, 0, 1}) == 0);
}

TEST_CASE_TEMPLATE("a camera that is picked up between captures and snapped stays where it is", Scene,
                   EACH_TICKING) {
    Knight<Scene> knight;
    const std::size_t camera = knight.add();
    knight[knight.body].set_local_position({500, 0, 0});
    knight[camera].set_local_position({501, 2, 0});
    knight.capture();
    CHECK(knight[camera].attach(knight.name(knight.body), 0, Keep::world) == Status::ok);
    CHECK(knight.history.snap(knight.source, knight.name(camera)) == Status::ok);
    CHECK(gap(knight.place(camera, 0.5F), {501, 2, 0}) == 0);
}

TEST_CASE_TEMPLATE("a rigid child follows the snap of a body of no size", Scene, EACH_TICKING) {
    Scene scene;
    const std::size_t base = scene.add(), body = scene.add(base), child = scene.add(body);
    scene[body].set_local_scale({0, 0, 0});
    scene[child].set_inherit(Inherit::rigid, Keep::local);
    scene[child].set_local_position({0, 0, 5});
    scene.capture();
    float base_turn = 0;
    SUBCASE("under a still parent") {}
    SUBCASE("under a turning parent") { base_turn = 40; }
    scene[base].set_local_rotation(yaw(base_turn));
    scene.capture();
    scene[body].set_local_rotation(yaw(90));
    CHECK(scene.history.snap(scene.source, scene.name(body)) == Status::ok);
    for (const float alpha : {0.0F, 0.5F, 1.0F})
        CHECK(gap(scene.place(child, alpha), yaw(base_turn * alpha) * glm::vec3(5, 0, 0)) < 1e-5);
}

}  // namespace motion_characters_test
