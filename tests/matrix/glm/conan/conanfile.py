"""Stands in for ConanCenter's GLM, with the installed headers."""

import os

from conan import ConanFile
from conan.tools.files import copy


class Glm(ConanFile):
    name = "glm"
    version = "0.9.9.8"
    package_type = "header-library"

    def package(self):
        copy(self, "*", "/usr/include/glm", os.path.join(self.package_folder, "include", "glm"))

    def package_info(self):
        self.cpp_info.defines = ["FROM_OWN_GLM"]
