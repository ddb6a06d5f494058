# Each source here is a teaching program, which the tests run.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  hinge_add_executable(${name} "${source}")
  add_test(NAME example.${name} COMMAND ${name})
endforeach()

hinge_add_subdirectory_if_present(libsvm)

find_package(CLI11 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
find_path(HINGE_CSV_INCLUDE_DIR csv.h)
find_library(HINGE_CSV_LIBRARY csv)
if(CLI11_FOUND AND fmt_FOUND AND nlohmann_json_FOUND
   AND HINGE_CSV_INCLUDE_DIR AND HINGE_CSV_LIBRARY)
  add_library(hinge::csv UNKNOWN IMPORTED GLOBAL)
  set_target_properties(hinge::csv PROPERTIES
    IMPORTED_LOCATION "${HINGE_CSV_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${HINGE_CSV_INCLUDE_DIR}")
  hinge_add_subdirectory_if_present(cli)
else()
  message(STATUS "hinge: the hinge program is left out: it needs CLI11, fmt, nlohmann/json, libcsv")
endif()
