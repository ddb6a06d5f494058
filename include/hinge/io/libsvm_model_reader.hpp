#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "hinge/detail/io/libsvm_reader.hpp"
#include "hinge/io/files.hpp"

namespace hinge {

/// Reads a LIBSVM model file. The file does not say how wide the data were, so to predict from
/// dense rows that go on past its last index, give their width as `features`.
inline LibsvmModel read_libsvm_model(const std::filesystem::path& path, FirstIndex first,
                                     Index features = 0, int threads = 0) {
  require(features >= 0 && features <= max_feature_index,
          {"features must be from 0 to ", max_feature_index, ", not ", features});
  std::ifstream file = open_for_reading(path);
  const std::string name = path.string();
  return detail::LibsvmReader(file, name, first).model(features, threads);
}

/// The same for the usual kind of file, whose features are numbered from 1.
inline LibsvmModel read_libsvm_model(const std::filesystem::path& path, Index features = 0,
                                     int threads = 0) {
  return read_libsvm_model(path, FirstIndex::One, features, threads);
}

}  // namespace hinge
