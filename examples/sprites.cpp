// A 2D game on sloth's nodes: sprites with layers, flips, a pivot and one angle, and a hit test.
// X goes right and Y up. Every Z position stays 0, and every Z scale 1.
// Prints: drawn in the order: shadow hero arm coin
// Prints: facing right: the arm points at 30 degrees, and its tip is at (11.73, 2.50)
// Prints: facing left: the arm points at 150 degrees, and its tip is at (8.27, 2.50)
// Prints: the tip hits arm, where it was hits nothing, the chest hits coin
// Prints: with the coin scaled to zero, the chest hits hero, and a far point hits nothing

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include <sloth/transform.hpp>

struct Sprite {
    const char* name = "";
    glm::vec2 size{1};
    glm::vec2 pivot{0.5F};  ///< The point that the sprite turns and flips about, as a fraction of its size.
    int layer = 0;          ///< Not the node's Z, which a child would inherit and a parent would scale.
    sloth::Transform<float> node{};

    void set_position(const glm::vec2& position) { node.set_local_position({position, 0}); }

    /// A negative scale flips the sprite, together with its children.
    void set_scale(const glm::vec2& scale) { node.set_local_scale({scale, 1}); }

    /// Anticlockwise. The angle reads back as it was set, also beyond a whole turn.
    float degrees() const { return node.local_euler_degrees().z; }
    void set_degrees(float angle) { node.set_local_euler_degrees({0, 0, angle}); }

    /// Where the sprite's X axis points on the screen, with all flips.
    float world_degrees() const { return glm::degrees(std::atan2(node.right().y, node.right().x)); }

    /// Where a point of the image is in the world. (0, 0) is its bottom left corner, and (1, 1) its top
    /// right. The pivot moves only the image, so the children stay where they are when it changes.
    glm::vec2 world_point(const glm::vec2& in_image) const {
        return node.transform_point({(in_image - pivot) * size, 0});
    }

    bool contains(const glm::vec2& point) const {
        // Under a zero scale, the inverse gives zero for every point. That is the pivot, so all would hit.
        if (!node.is_invertible()) return false;
        const glm::vec2 in_image = glm::vec2(node.inverse_transform_point({point, 0})) / size + pivot;
        return in_image == glm::clamp(in_image, 0.0F, 1.0F);
    }
};

/// Back to front. Within a layer, the sprites keep their order.
std::vector<const Sprite*> in_drawing_order(std::vector<const Sprite*> sprites) {
    std::ranges::stable_sort(sprites, {}, &Sprite::layer);
    return sprites;
}

/// The name of the frontmost sprite at a point.
const char* pick(const std::vector<const Sprite*>& drawn, const glm::vec2& point) {
    const auto hit =
        std::find_if(drawn.rbegin(), drawn.rend(), [&](const Sprite* each) { return each->contains(point); });
    return hit == drawn.rend() ? "nothing" : (*hit)->name;
}

int main() {
    Sprite hero{.name = "hero", .size = {1, 2}, .pivot = {0.5F, 0}};
    Sprite arm{.name = "arm", .size = {2, 0.2F}, .pivot = {0, 0.5F}};
    Sprite shadow{.name = "shadow", .size = {2, 0.4F}, .layer = -1};
    Sprite coin{.name = "coin", .layer = 1};
    hero.node.add_child(arm.node);
    hero.node.add_child(shadow.node);
    hero.set_position({10, 0});
    arm.set_position({0, 1.5F});
    coin.set_position({10, 1});
    for (int step = 0; step < 13; ++step) arm.set_degrees(arm.degrees() + 30);

    const std::vector<const Sprite*> drawn = in_drawing_order({&coin, &hero, &arm, &shadow});
    std::printf("drawn in the order:");
    for (const Sprite* sprite : drawn) std::printf(" %s", sprite->name);

    for (const float facing : {1.0F, -1.0F}) {
        hero.set_scale({facing, 1});
        const glm::vec2 tip = arm.world_point({1, 0.5F});
        std::printf("\nfacing %s: the arm points at %.0f degrees, and its tip is at (%.2f, %.2f)",
                    arm.node.is_mirrored() ? "left" : "right", arm.world_degrees(), tip.x, tip.y);
    }

    const glm::vec2 chest(10, 1);
    std::printf("\nthe tip hits %s, where it was hits %s, the chest hits %s\n", pick(drawn, {8.35F, 2.45F}),
                pick(drawn, {11.65F, 2.45F}), pick(drawn, chest));
    coin.set_scale({0, 0});
    std::printf("with the coin scaled to zero, the chest hits %s, and a far point hits %s\n",
                pick(drawn, chest), pick(drawn, {-50, 7}));
}
