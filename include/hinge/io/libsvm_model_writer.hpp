#pragma once

#include <filesystem>
#include <ostream>

#include "hinge/detail/io/libsvm_writer.hpp"
#include "hinge/io/libsvm_ranges.hpp"

namespace hinge {

/// Writes a file for LIBSVM's svm-predict. That takes scaled features, so a model with scaling
/// needs a `range_path` too, for svm-scale -r. A model that is refused leaves neither file.
inline void write_libsvm_model(const std::filesystem::path& path, const LibsvmModel& file,
                               const std::filesystem::path& range_path = {}, int threads = 0) {
  const Model<>& model = file.model;
  require(!range_path.empty() || model.scaling().is_identity(),
          {"the model scales its features, so LIBSVM needs a range file with it"});
  const detail::LibsvmWriter writer(file);
  write_atomically(path, [&](std::ostream& out) {
    writer.write(out, threads);
    if (range_path.empty()) return;
    write_libsvm_ranges(range_path,
                        to_libsvm_ranges(model.scaling(), model.layout(), file.first_index));
  });
}

}  // namespace hinge
