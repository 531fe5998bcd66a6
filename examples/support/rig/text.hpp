#pragma once

#include <algorithm>
#include <cctype>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rig {

/// The arguments as `<<` prints them, one after another.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
    std::ostringstream out;
    (out << ... << pieces);
    return out.str();
}

/// Throws `std::runtime_error` with the message in `pieces` unless `condition` holds.
template <class... Pieces>
void require(bool condition, const Pieces&... pieces) {
    // Qualified, or a JSON value among the pieces would bring in its own library's `concat`.
    if (!condition) throw std::runtime_error(rig::concat(pieces...));
}

/// `text` with a space for each control character, so that it stays on one line and cannot steer a terminal.
inline std::string printable(std::string text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        if (byte < 0x20 || byte == 0x7f) text[i] = ' ';
        // U+0080 to U+009F are controls too.
        if (byte == 0xc2 && (static_cast<unsigned char>(text[i + 1]) & 0xe0) == 0x80)
            text.replace(i, 2, "  ");
    }
    return text;
}

/// Whether `word`, given in lower case, occurs in `text` in any letter case.
inline bool mentions(std::string_view text, std::string_view word) {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
    return std::search(text.begin(), text.end(), word.begin(), word.end(), same) != text.end();
}

}  // namespace rig
