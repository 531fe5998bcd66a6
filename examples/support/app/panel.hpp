#pragma once

#include <cmath>
#include <optional>
#include <span>

#include <stb_easy_font.h>
#include <glm/gtc/type_precision.hpp>

#include "app/stats.hpp"
#include "rig/text.hpp"

namespace app {

/// Paints the readout at the top of the picture into sRGB pixels. It only writes them,
/// so they may be mapped memory.
struct Panel {
    using Colour = glm::u8vec4;
    static constexpr int width = 640, height = 68;  ///< As in shaders/overlay.frag.
    static constexpr int table_width = 216;         ///< The table alone, for a narrow picture.

    /// How the panel fits a picture.
    struct Fit {
        int width;  ///< How many of its columns are used: all, or only the table's.
        int scale;  ///< Always whole, since any other would break the font's strokes.
    };

    /// Empty if `picture` has no room even for the table.
    static std::optional<Fit> fit(glm::ivec2 picture) {
        if (picture.x < table_width || picture.y < height) return std::nullopt;
        // It is enlarged only while it covers a quarter of the picture at most.
        return Fit{picture.x < width ? table_width : width,
                   std::max(std::min(picture.x / width, picture.y / (4 * height)), 1)};
    }

    std::span<Colour> pixels;

    void paint(Fit fit, Mode mode, const std::string& state, const Stats& stats) const {
        const Colour white(255), grey(185, 195, 205, 255), amber(255, 196, 80, 255);
        const Cost& latest = stats.frames.back();
        fill({0, 0}, {fit.width, height}, {16, 22, 30, 245});
        fill({fit.width, 0}, {width, height}, Colour(0));
        if (fit.width == width) {
            print({8, 5}, amber, rig::concat(to_string(mode), ": ", explain(mode)));
            print({8, 17}, white, latest.verdict() + ('\n' + state.substr(0, 60)));
            print({8, 43}, grey, key_help);
        }

        const int labels = fit.width - table_width + 4;
        print({labels, 17}, white, "matrices\ncomputed");
        print({labels, 43}, white, "microsec.");
        print({labels, 55}, white, "uploaded");
        const auto most = std::max<std::size_t>(std::ranges::max(latest.computed), 1);
        for (const Mode each : modes) {
            const int x = labels + 60 + 50 * each;
            const Colour colour = each == mode ? amber : white;
            const double time = stats.median([&](const Cost& cost) { return cost.transforms[each]; }, 31);
            print({x, 5}, colour, to_string(each));
            print({x, 17}, colour, std::to_string(latest.computed[each]));
            fill({x, 29}, {x + static_cast<int>(44 * latest.computed[each] / most), 36}, colour);
            print({x, 43}, colour, std::to_string(std::lround(time)));
            if (each == mode) print({x, 55}, colour, std::to_string(latest.uploaded));
        }
    }

private:
    void fill(glm::ivec2 from, glm::ivec2 to, Colour colour) const {
        for (int y = from.y; y < std::min(to.y, height); ++y) {
            for (int x = from.x; x < std::min(to.x, width); ++x) pixels.data()[y * width + x] = colour;
        }
    }

    void print(glm::vec2 at, Colour colour, std::string text) const {
        // stb's font has only ASCII, and would read outside its table for any other character.
        std::ranges::replace_if(
            text, [](unsigned char c) { return c != '\n' && (c < 32 || c > 126); }, '?');
        std::vector<std::array<glm::vec4, 4>> quads(16 * text.size());
        quads.resize(
            static_cast<std::size_t>(stb_easy_font_print(at.x, at.y, text.data(), nullptr, quads.data(),
                                                         static_cast<int>(std::span(quads).size_bytes()))));
        for (const auto& corners : quads) fill(corners[0], corners[2], colour);
    }
};

}  // namespace app
