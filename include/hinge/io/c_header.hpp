#pragma once

#include <filesystem>
#include <ostream>
#include <string_view>

#include "hinge/detail/io/c_export.hpp"
#include "hinge/io/files.hpp"

// A model as one C99 header. hinge.hpp leaves this out, as few programs need it.
namespace hinge {

/// Writes C99 that predicts as the model does, without allocating. Its names start with `prefix`.
inline void write_c_header(std::ostream& stream, const AnyModel& model,
                           std::string_view prefix = "model") {
  const detail::CKernel kernel(model.kernel());
  detail::CWriter out(stream, prefix);
  out.code({"/* A ", to_string(model.kind()), " exported by hinge, in C99.\n",
            "   Pass raw features to @predict or @predict_sparse, at the end of this file. */\n",
            "#ifndef $HINGE_MODEL_H\n#define $HINGE_MODEL_H\n\n"});
  if (kernel.needs_math() || model.is_calibrated()) out.code({"#include <math.h>\n\n"});
  out.code({detail::c_text::opening});
  detail::write_c_interface(out, model);
  detail::write_c_tables(out, model, kernel);
  kernel.write(out);
  out.code({detail::c_text::samples, detail::c_text::decision});
  detail::write_c_readout(out, model);
  out.code({detail::c_text::prediction, detail::c_text::closing});
  require(!stream.flush().fail(), {"cannot export the model: the stream has failed"});
}

/// Replaces the file atomically.
inline void write_c_header(const std::filesystem::path& path, const AnyModel& model,
                           std::string_view prefix = "model") {
  write_atomically(path, [&](std::ostream& stream) { write_c_header(stream, model, prefix); });
}

}  // namespace hinge
