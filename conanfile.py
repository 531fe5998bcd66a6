"""The Conan 2 recipe: `conan create . -s compiler.cppstd=20`."""

import os
import re

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, load


class Sloth(ConanFile):
    name = "sloth"
    description = "Lazy scene-graph transforms on GLM"
    license = "MIT"
    package_type = "header-library"
    settings = "compiler"
    exports_sources = "include/*", "LICENSE", "sloth.natvis"
    no_copy_source = True

    def set_version(self):
        header = load(self, os.path.join(self.recipe_folder, "include", "sloth", "version.hpp"))
        self.version = ".".join(re.findall(r"#define SLOTH_VERSION_[A-Z]+ (\d+)", header))

    def requirements(self):
        self.requires("glm/[>=0.9.9.4 <2]")

    def validate(self):
        check_min_cppstd(self, 20)

    def package_id(self):
        self.info.clear()

    def package(self):
        copy(self, "include/*", self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        copy(self, "sloth.natvis", self.source_folder, os.path.join(self.package_folder, "res"))

    def package_info(self):
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
