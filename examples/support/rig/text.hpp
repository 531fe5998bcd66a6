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

/// Throws `std::runtime_error` with the message in `pieces`.
template <class... Pieces>
[[noreturn]] void refuse(const Pieces&... pieces) {
    // Qualified, or a JSON value among the pieces would bring in its own library's `concat`.
    throw std::runtime_error(rig::concat(pieces...));
}

template <class... Pieces>
void require(bool condition, const Pieces&... pieces) {
    if (!condition) refuse(pieces...);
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

/// `text` with its ASCII letters in lower case.
inline std::string lower_case(std::string text) {
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return text;
}

}  // namespace rig
