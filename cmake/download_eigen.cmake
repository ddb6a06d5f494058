# Eigen's headers only: its own CMake project would add options, tests and install rules.

include(FetchContent)
message(STATUS "hinge: Eigen was not found, so its headers are downloaded")
FetchContent_Declare(hinge_eigen
  GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git
  GIT_TAG 5.0.1
  GIT_SHALLOW ON
  SOURCE_SUBDIR headers-only)  # No such folder, so nothing is configured.
FetchContent_MakeAvailable(hinge_eigen)

add_library(Eigen3::Eigen INTERFACE IMPORTED)
target_include_directories(Eigen3::Eigen INTERFACE "${hinge_eigen_SOURCE_DIR}")
