add_subdirectory(libsvm)

find_package(CLI11 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
find_path(HINGE_CSV_INCLUDE_DIR csv.h)
find_library(HINGE_CSV_LIBRARY csv)
find_path(HINGE_UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(HINGE_UTF8PROC_LIBRARY utf8proc)
if(UNIX AND CLI11_FOUND AND fmt_FOUND AND nlohmann_json_FOUND
   AND HINGE_CSV_INCLUDE_DIR AND HINGE_CSV_LIBRARY
   AND HINGE_UTF8PROC_INCLUDE_DIR AND HINGE_UTF8PROC_LIBRARY)
  add_subdirectory(cli)
  hinge_add_executable(demo demo.cpp)
  target_link_libraries(demo PRIVATE hinge::compiled hinge_drawing)
  add_test(NAME example.demo COMMAND demo)
else()
  message(STATUS "hinge: the hinge program and the demo are left out: they need a POSIX system, "
                 "CLI11, fmt, nlohmann/json, libcsv and utf8proc")
endif()
