// Every kind of comparison that the vector code makes, at every width.
#include "hinge/detail/simd/pack.hpp"

namespace hinge::test {

template <std::floating_point T>
void compare(T* values) {
  detail::vectorised([values]<int Bytes>() HINGE_INLINE_LAMBDA {
    using P = detail::Pack<T, Bytes>;
    const auto at = [values](Index k)
                        HINGE_INLINE_LAMBDA { return P::load(values + k * P::lanes); };
    if_less(at(0), at(1), min(at(2), at(3)), max(at(4), at(5))).store(values);
  });
}

template void compare(float*);
template void compare(double*);

}  // namespace hinge::test
