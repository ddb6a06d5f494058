#include <atomic>
#include <cstdlib>
#include <new>

#include "hinge/hinge.hpp"
#include "support/catch.hpp"
#include "support/synthetic.hpp"

namespace {
std::atomic<int> allocations = 0;
}

// These count the whole program's allocations. If they were inlined, GCC would pair malloc with
// delete and warn.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace hinge::test {

TEST_CASE("Predicting one sample allocates nothing") {
  const BuiltinKernel kernel = GENERATE(as<BuiltinKernel>(), Linear{}, Rbf{});
  const double density = GENERATE(1.0, 0.02);
  const Eigen::MatrixXd x = Dice(1).matrix(120, 800, density);
  const Eigen::VectorXd y = clouds(120, 1, GENERATE(2, 12)).y;
  const SparseRowMatrix sparse = x.sparseView();
  const Eigen::Map<const SparseRowMatrix> map(120, 800, sparse.nonZeros(), sparse.outerIndexPtr(),
                                              sparse.innerIndexPtr(), sparse.valuePtr());
  const Eigen::VectorXf floats = x.row(3).cast<float>();
  const int before_training = allocations;
  const auto model =
      train(SoftMargin{100}, kernel, sparse, y, {.scaling = GENERATE(Scale::None, Scale::MaxAbs)});

  const int before = allocations;
  const Eigen::Vector4d labels(model.predict(x.row(0)), model.predict(sparse.row(1)),
                               model.predict(map.row(2)), model.predict(floats));
  const int after = allocations;
  CHECK(before > before_training);
  CHECK(after == before);
  CHECK(labels == y.head(4));
}

}  // namespace hinge::test
