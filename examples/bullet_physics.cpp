// A Hierarchy and a Bullet world that stay in step. Gameplay writes only to nodes. A kinematic body follows
// its node, and a dynamic body leads its node, unless gameplay has written to that node: that is a teleport.
// Prints: at rest: 50 of 50 crates sleep, and the renderer hears of 0 nodes
// Prints: compound: the table stands at y = 3.00, and its scale is still (2, 3, 2)
// Prints: platform: it is at x = 10.0, and its rider at x = 10.0
// Prints: teleport: the crate is at x = -30.0, and has fallen 4 mm in its first tick
// Prints: teleport from a contact: the crate is at x = 40.0

#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include <btBulletDynamicsCommon.h>
#include <sloth/hierarchy.hpp>

using World = sloth::Hierarchy<float>;
using Node = sloth::ConstNodeRef<float>;
using sloth::NodeId;

btVector3 to_bullet(const glm::vec3& v) { return {v.x, v.y, v.z}; }
glm::vec3 to_glm(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
glm::quat to_glm(const btQuaternion& q) { return {q.w(), glm::vec3(q.x(), q.y(), q.z())}; }

/// Position and rotation only. Bullet cannot take a world matrix, because that may hold a scale.
btTransform pose_of(const Node& node) {
    const glm::quat q = node.world_rotation();
    return btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(node.world_position()));
}

/// A rigid body made of boxes. Each part is a node that stands for a cube of side 1.
class Body {
public:
    /// A mass of 0 makes the body kinematic. The centre of mass is at `node`.
    Body(btDynamicsWorld& bullet, const Node& node, float mass, const std::vector<Node>& parts)
        : bullet_(bullet) {
        // The scale goes into the shapes, and into the distances between them. Make a new body if it changes.
        for (const Node& part : parts) {
            boxes_.push_back(std::make_unique<btBoxShape>(to_bullet(glm::abs(part.world_scale()) / 2.0F)));
            shape_.addChildShape(pose_of(node).inverseTimes(pose_of(part)), boxes_.back().get());
        }
        btVector3 inertia(0, 0, 0);
        shape_.calculateLocalInertia(mass, inertia);
        rigid = std::make_unique<btRigidBody>(mass, nullptr, &shape_, inertia);
        // The pose comes first. For a body that is kinematic already, Bullet would take it as a sudden move.
        rigid->setCenterOfMassTransform(pose_of(node));
        if (mass == 0) rigid->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
        rigid->setFriction(1);
        rigid->setUserPointer(this);
        bullet_.addRigidBody(rigid.get());
    }
    ~Body() { bullet_.removeRigidBody(rigid.get()); }

    std::unique_ptr<btRigidBody> rigid;
    std::function<void()> on_contact;  ///< Runs inside Bullet's step. It may write to nodes.

private:
    btDynamicsWorld& bullet_;
    std::vector<std::unique_ptr<btBoxShape>> boxes_;
    btCompoundShape shape_;
};

class Physics {
public:
    static constexpr float tick_seconds = 0.02F;
    static constexpr std::size_t channel = 0;  ///< Of both kinds of drain. No other code may drain it.

    explicit Physics(World& world) : world_(world) {
        bullet_.setGravity({0, -10, 0});
        gContactStartedCallback = [](btPersistentManifold* const& contact) {
            for (const btCollisionObject* each : {contact->getBody0(), contact->getBody1()})
                if (const auto& call = static_cast<Body*>(each->getUserPointer())->on_contact) call();
        };
    }

    /// The body lasts as long as its node. With no parts, the node itself is the one box.
    Body& add(NodeId node, float mass, std::vector<Node> parts = {}) {
        if (parts.empty()) parts.push_back(world_[node]);
        return bodies_.try_emplace(node, bullet_, world_[node], mass, parts).first->second;
    }

    void tick() {
        std::erase_if(bodies_, [&](const auto& entry) { return !world_.contains(entry.first); });

        // 1. Gameplay's writes go to Bullet.
        move_kinematic_bodies();
        teleport_dynamic_bodies();

        // 2. Bullet steps. Its callbacks may have written to nodes too.
        bullet_.stepSimulation(tick_seconds, 0);
        teleport_dynamic_bodies();

        // 3. Bullet's results go to the nodes.
        write_back();

        // 4. The writes of step 3 are not teleports, so they are discarded.
        world_.drain_local(channel, [](std::uint32_t) {});
    }

private:
    btRigidBody* body_at(std::uint32_t slot) {
        const auto found = bodies_.find(world_.id_at(slot));
        return found == bodies_.end() ? nullptr : found->second.rigid.get();
    }

    /// `drain` also reports a node whose ancestor has moved. Bullet derives the body's velocity from its
    /// change of pose, and so carries the riders along.
    void move_kinematic_bodies() {
        world_.drain(channel, [&](std::uint32_t slot, const glm::mat4&) {
            btRigidBody* const body = body_at(slot);
            if (!body || !body->isKinematicObject()) return;
            body->setWorldTransform(pose_of(world_[world_.id_at(slot)]));
            body->activate(true);
        });
    }

    /// `drain_local` reports only the nodes that were written themselves. With `drain`, a platform would move
    /// its rider twice: once as its parent, and once by friction.
    void teleport_dynamic_bodies() {
        world_.drain_local(channel, [&](std::uint32_t slot) {
            btRigidBody* const body = body_at(slot);
            if (!body || body->isKinematicObject()) return;
            body->setCenterOfMassTransform(pose_of(world_[world_.id_at(slot)]));
            body->activate();
        });
    }

    /// Sleeping bodies are written too, or a parent that moves would carry their nodes away from them.
    void write_back() {
        std::vector<NodeId> ids;
        std::vector<glm::vec3> positions;
        std::vector<glm::quat> rotations;
        for (const auto& [id, body] : bodies_) {
            if (body.rigid->isKinematicObject()) continue;
            ids.push_back(id);
            positions.push_back(to_glm(body.rigid->getCenterOfMassPosition()));
            rotations.push_back(to_glm(body.rigid->getOrientation()));
        }
        world_.set_world_poses(ids, positions, rotations);
    }

    World& world_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld bullet_{&dispatcher_, &broadphase_, &solver_, &configuration_};
    std::map<NodeId, Body> bodies_;
};

/// A level that starts with only the ground, whose top is at y = 0.
struct Level {
    World world;
    Physics physics{world};

    Level() { physics.add(box({0, -0.5F, 0}, {100, 1, 100}), 0); }

    NodeId box(const glm::vec3& position, const glm::vec3& size = glm::vec3(1), NodeId parent = {}) {
        const NodeId node = world.create(parent);
        world[node].set_local_trs({.position = position, .scale = size});
        return node;
    }
    void run(int ticks) {
        while (ticks-- > 0) physics.tick();
    }
};

void crates_at_rest() {
    Level level;
    std::vector<const Body*> crates;
    for (int row = 0; row < 5; ++row)
        for (int column = 0; column < 10; ++column)
            crates.push_back(&level.physics.add(level.box(glm::vec3(2 * column, 0.6F, 2 * row)), 1));
    level.run(300);

    constexpr std::size_t renderer = 1;
    int asleep = 0, reported = 0;
    level.world.drain(renderer, [](std::uint32_t, const glm::mat4&) {});
    level.run(1);
    level.world.drain(renderer, [&](std::uint32_t, const glm::mat4&) { ++reported; });
    for (const Body* crate : crates) asleep += crate->rigid->isActive() ? 0 : 1;
    std::printf("at rest: %d of %zu crates sleep, and the renderer hears of %d nodes\n", asleep,
                crates.size(), reported);
}

/// The table's legs end 1 below its origin, before its scale.
void compound_body() {
    Level level;
    const auto table = level.world[level.box({0, 4, 0}, {2, 3, 2})];
    table.set_local_euler_degrees({0, 30, 0});
    const auto part = [&](const glm::vec3& position, const glm::vec3& size) -> Node {
        return level.world[level.box(position, size, table)];
    };
    level.physics.add(table, 10,
                      {part({0, 0, 0}, {2, 0.2F, 1}), part({-0.9F, -0.5F, 0}, {0.2F, 1, 1}),
                       part({0.9F, -0.5F, 0}, {0.2F, 1, 1})});
    level.run(200);
    const glm::vec3 scale = table.local_scale();
    std::printf("compound: the table stands at y = %.2f, and its scale is still (%.9g, %.9g, %.9g)\n",
                table.world_position().y, scale.x, scale.y, scale.z);
}

/// Gameplay moves the lift. The platform and the rider are both its children.
void riding_a_platform() {
    Level level;
    const NodeId lift = level.box({0, 2, 0});
    const NodeId platform = level.box({0, -0.5F, 0}, {4, 1, 4}, lift);
    const NodeId rider = level.box({0, 0.5F, 0}, glm::vec3(1), lift);
    const Body& platform_body = level.physics.add(platform, 0);
    level.physics.add(rider, 1);
    for (int tick = 0; tick < 300; ++tick) {
        const float progress = glm::smoothstep(25.0F, 275.0F, static_cast<float>(tick));
        level.world[lift].set_local_position({10 * progress, 2, 0});
        level.run(1);
    }
    std::printf("platform: it is at x = %.1f, and its rider at x = %.1f\n",
                platform_body.rigid->getCenterOfMassPosition().x(), level.world[rider].world_position().x);
}

void teleports() {
    Level level;
    const auto crate = level.world[level.box({1, 0.5F, 0})];
    level.physics.add(crate, 1);
    level.run(300);  // It falls asleep.

    // Gravity moves a body that starts at rest by 10 m/s^2 * (0.02 s)^2 in one of Bullet's steps.
    crate.set_world_position({-30, 5, 0});
    level.run(1);
    std::printf("teleport: the crate is at x = %.1f, and has fallen %.0f mm in its first tick\n",
                crate.world_position().x, 1000 * (5 - crate.world_position().y));

    Body& portal = level.physics.add(level.box({-30, 2, 0}), 0);
    portal.rigid->setCollisionFlags(portal.rigid->getCollisionFlags() |
                                    btCollisionObject::CF_NO_CONTACT_RESPONSE);
    portal.on_contact = [&] { crate.set_world_position({40, 2, 0}); };
    level.run(100);
    std::printf("teleport from a contact: the crate is at x = %.1f\n", crate.world_position().x);
}

int main() {
    crates_at_rest();
    compound_body();
    riding_a_platform();
    teleports();
}
