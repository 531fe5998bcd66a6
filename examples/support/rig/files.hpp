#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>

#include "rig/text.hpp"

namespace rig {
namespace fs = std::filesystem;

/// Reads a regular file of at most `limit` bytes. If it cannot, it throws a message that leaves out the path.
inline std::string read_file(const fs::path& path, std::size_t limit) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    require(!error, error.message());
    require(!fs::is_directory(status), "is a directory");
    require(fs::is_regular_file(status), "is not a regular file");
    const std::size_t size = fs::file_size(path);
    require(size <= limit, "has ", size, " bytes, past the limit of ", limit);

    std::string bytes(size, '\0');
    std::ifstream in(path, std::ios::binary);
    in.read(bytes.data(), std::ssize(bytes));
    require(!in.fail(), std::generic_category().message(errno));
    return bytes;
}

/// Throws unless it is safe to write an output to `path`. The name must end in `extension` or have none, a
/// file that is already there must start with `signature`, and it must not be one of `inputs`.
inline void check_output(const fs::path& path, std::string_view extension, std::string_view signature,
                         std::span<const fs::path> inputs) {
    const std::string name = path.string();
    require(!fs::is_directory(path), name, ": is a directory");
    require(fs::is_directory(fs::absolute(path).parent_path()), name, ": its folder does not exist");
    std::error_code ignored;
    // Paths are compared too, or a screenshot could be saved where the model looks for a missing texture.
    const auto place = [&](const fs::path& file) {
        return fs::weakly_canonical(fs::absolute(file), ignored);
    };
    for (const fs::path& input : inputs) {
        require(!fs::equivalent(path, input, ignored) && (place(path).empty() || place(path) != place(input)),
                name, ": is part of the model, and is not overwritten; name another output file");
    }
    if (fs::is_regular_file(path) && !fs::is_empty(path)) {
        std::string start(signature.size(), '\0');
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
        require(start == signature, name,
                ": holds another kind of file, and is not overwritten; name another output file");
    }
    require(!path.has_extension() || lower_case(path.extension().string()) == extension, name,
            ": this output's name must end in ", extension);
}

/// Replaces the file with `bytes`, or else throws a message that names the file and leaves it unchanged.
inline void write_file(const fs::path& path, std::string_view bytes) {
    // Renaming over a link or a device, such as /dev/stdout, would replace it instead of writing to it.
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
    const fs::path draft =
        in_place ? path : path.parent_path() / concat('.', std::random_device()(), ".part");

    std::ofstream out(draft, std::ios::binary);
    out.write(bytes.data(), std::ssize(bytes));
    out.close();
    std::error_code error(out ? 0 : errno, std::generic_category());
    if (!in_place) {
        if (!error) fs::rename(draft, path, error);
        fs::remove(draft, ignored);
    }
    require(!error, path.string(), ": cannot be written: ", error.message());
}

}  // namespace rig
