#pragma once

// Lets one test of a node's behaviour run on both storages.

#include "checks.hpp"

#include <utility>

#include <sloth/hierarchy.hpp>

namespace test {

/// Owns a node of a hierarchy, and puts pointers to such owners in place of ids. All else is `NodeRef`'s.
/// They share one hierarchy, whose slots are soon reused in no order.
class HierarchyNode : public sloth::NodeRef<float> {
    using Ref = sloth::NodeRef<float>;

public:
    static inline sloth::Hierarchy<float> world;

    HierarchyNode() : Ref(world[world.create()]) { own(id()); }
    HierarchyNode(const HierarchyNode&) = delete;
    HierarchyNode& operator=(const HierarchyNode&) = delete;
    ~HierarchyNode() { world.destroy(id()); }

    HierarchyNode* parent() const { return owner_of(Ref::parent()); }
    HierarchyNode* next_sibling() const { return owner_of(Ref::next_sibling()); }
    HierarchyNode* previous_sibling() const { return owner_of(Ref::previous_sibling()); }
    HierarchyNode& root() const { return *owner_of(Ref::root()); }

    Status set_parent(const HierarchyNode* node, Keep keep) const {
        return Ref::set_parent(id_of(node), keep);
    }
    Status place_before(const HierarchyNode* node) const { return Ref::place_before(id_of(node)); }

    template <class Inner>
    struct Iterator {
        using value_type = HierarchyNode;
        using difference_type = std::ptrdiff_t;
        Inner inner;

        HierarchyNode& operator*() const { return *owner_of(*inner); }
        HierarchyNode* operator->() const { return owner_of(inner->id()); }
        Iterator& operator++() { return ++inner, *this; }
        Iterator operator++(int) { return {inner++}; }
        bool operator==(const Iterator&) const = default;
    };

    template <class Inner>
    struct Range {
        Inner inner;

        auto begin() const { return Iterator<decltype(inner.begin())>{inner.begin()}; }
        auto end() const { return Iterator<decltype(inner.end())>{inner.end()}; }
        bool empty() const { return inner.empty(); }
        HierarchyNode& front() const { return *owner_of(inner.front()); }
    };

    auto children() const { return Range<decltype(Ref::children())>{Ref::children()}; }
    auto descendants() const { return Range<decltype(Ref::descendants())>{Ref::descendants()}; }

    template <class Storage>
    HierarchyNode& clone_subtree(Storage&& copy_of) const {
        std::vector<std::pair<sloth::NodeId, sloth::NodeId>> pairs;
        const sloth::NodeId top = world.clone_subtree(
            id(), [&](sloth::NodeId from, sloth::NodeId to) { pairs.emplace_back(from, to); });
        for (const auto& [from, to] : pairs) {
            HierarchyNode& owner = copy_of(*owner_of(from));
            world.destroy(owner.id());
            owner.own(to);
        }
        return *owner_of(top);
    }

    std::uint64_t user_data() const { return user_data_; }
    void set_user_data(std::uint64_t data) { user_data_ = data; }

private:
    static sloth::NodeId id_of(const HierarchyNode* node) { return node ? node->id() : sloth::NodeId(); }
    static HierarchyNode* owner_of(sloth::NodeId node) { return node ? owners_.at(node.slot()) : nullptr; }

    void own(sloth::NodeId node) {
        Ref::operator=(world[node]);
        owners_.resize(world.slot_count());
        owners_[node.slot()] = this;
    }

    static inline std::vector<HierarchyNode*> owners_;
    std::uint64_t user_data_ = 0;
};

#define EACH_STORAGE test::Node, test::HierarchyNode
#define EVERY_KIND EACH_NODE, test::HierarchyNode

}  // namespace test
