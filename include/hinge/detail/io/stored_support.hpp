#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "hinge/detail/data/samples.hpp"
#include "hinge/detail/io/envelope.hpp"

// Support vectors as a model file holds them.
namespace hinge::detail {

enum class SupportForm { Sparse, DenseDouble, DenseFloat };

struct StoredSupport {
  SupportForm form = SupportForm::Sparse;
  Index rows = 0;
  Index columns = 0;
  SparseRows sparse = {};
  SharedBytes dense = {};  ///< Row after row. It is the file's second block.
};

inline const char* first_byte(const Row& row) {
  return row.floats != nullptr ? reinterpret_cast<const char*>(row.floats)
                               : reinterpret_cast<const char*>(row.doubles);
}

inline StoredSupport store_support(const Samples& x) {
  StoredSupport stored{.rows = x.rows(), .columns = x.cols()};
  if (x.is_sparse() || x.rows() == 0) {
    SparseRows& sparse = stored.sparse;
    sparse.columns.reserve(x.stored_values());
    sparse.values.reserve(x.stored_values());
    for (Index i = 0; i < x.rows(); ++i) {
      const Row row = x.row(i);
      sparse.columns.insert(sparse.columns.end(), row.columns, row.columns + row.size);
      sparse.values.insert(sparse.values.end(), row.doubles, row.doubles + row.size);
      sparse.end_row();
    }
    return stored;
  }
  const Row first = x.row(0);
  const Index row_bytes = first.size * (first.floats != nullptr ? 4 : 8);
  const bool packed =
      first.stride == 1 && (x.rows() == 1 || first_byte(x.row(1)) == first_byte(first) + row_bytes);
  const auto owner = std::make_shared<const Samples>(packed ? x : x.select(all_indices(x.rows())));
  stored.form = first.floats != nullptr ? SupportForm::DenseFloat : SupportForm::DenseDouble;
  stored.dense = {{first_byte(owner->row(0)), static_cast<std::size_t>(x.rows() * row_bytes)},
                  owner};
  return stored;
}

inline Samples restore_sparse(StoredSupport stored) {
  const SparseRows& sparse = stored.sparse;
  const std::vector<int>& offsets = sparse.offsets;
  require(std::ssize(offsets) == stored.rows + 1 && offsets.front() == 0 &&
              std::is_sorted(offsets.begin(), offsets.end()) &&
              offsets.back() == std::ssize(sparse.values) &&
              sparse.columns.size() == sparse.values.size() && stored.dense.bytes.empty(),
          {"the support vectors' offsets do not match their values"});
  return {std::move(stored.sparse), stored.columns};
}

template <Real T>
Samples restore_dense(const StoredSupport& stored) {
  const Index width = stored.columns;
  const std::string_view bytes = stored.dense.bytes;
  require(stored.rows > 0 && width > 0 && bytes.size() % sizeof(T) == 0 &&
              stored.rows * width == std::ssize(bytes) / Index{sizeof(T)},
          {"the support vectors' shape does not match their values"});
  return {
      reinterpret_cast<const T*>(bytes.data()), stored.rows, width, width, 1, stored.dense.owner};
}

inline Samples restore_support(StoredSupport stored, int threads) {
  require(stored.rows >= 0 && stored.rows <= max_rows && stored.columns >= 0 &&
              stored.columns <= max_feature_index + 1,
          {"the support vectors are ", stored.rows, " by ", stored.columns});
  Samples x = stored.form == SupportForm::DenseFloat    ? restore_dense<float>(stored)
              : stored.form == SupportForm::DenseDouble ? restore_dense<double>(stored)
                                                        : restore_sparse(std::move(stored));
  check_values(x, threads);
  return x;
}

}  // namespace hinge::detail
