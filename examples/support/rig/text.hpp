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

/// `text` with a space for each control character,
/// so that it stays on one line and cannot send commands to a terminal.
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

/// The words of a name in lower case, each between spaces: " fast run 02 " for "FastRun_02".
inline std::string words_of(std::string_view name) {
    std::string words = " ";
    for (const char c : name) {
        const auto last = static_cast<unsigned char>(words.back()), next = static_cast<unsigned char>(c);
        const bool in_word = std::isalnum(next) || next > 127;
        const bool starts =
            (std::islower(last) && std::isupper(next)) || !std::isdigit(last) != !std::isdigit(next);
        if (last != ' ' && (starts || !in_word)) words += ' ';
        if (in_word) words += c;
    }
    return lower_case(words.back() == ' ' ? words : words + ' ');
}

/// Whether any of `phrases` occurs in `words_of(name)`.
inline bool mentions(std::string_view name, std::initializer_list<std::string_view> phrases) {
    const std::string words = words_of(name);
    return std::ranges::any_of(phrases, [&](auto phrase) { return words.find(phrase) != std::string::npos; });
}

}  // namespace rig
