#include "rig/files.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "rig/text.hpp"

namespace rig {
namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t limit) {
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

void write_file(const fs::path& path, std::string_view bytes) {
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
