// The soft margin: when classes overlap, points may enter the band at a price of C for each unit
// of slack. A small C buys a wide band with many intruders; a large C, a narrow one with few.

#include <hinge/hinge.hpp>
#include <iostream>

#include "overlapping_points.hpp"

int main() {
  const auto [x, y] = OverlappingPoints();

  // A hard margin has no answer here, and says which points stand in its way.
  try {
    hinge::train(hinge::HardMargin{}, hinge::Linear{}, x, y);
  } catch (const hinge::NotSeparable& error) {
    std::cout << error.what() << '\n';
  }

  for (const double c : {0.2, 1000.0}) {
    const auto model =
        hinge::train(hinge::SoftMargin{.c = c}, hinge::Linear{}, x, y, {.tolerance = 1e-6});
    std::cout << "\nC = " << c << ": the band is " << model.margin_width() << " wide, with "
              << model.support_rows().size() << " support vectors\n";

    // Only the points outside the band have no say in where it lies.
    using hinge::Place;
    const hinge::Diagnosis diagnosis = hinge::diagnose(model, x, y);
    for (const Place place :
         {Place::Outside, Place::OnMargin, Place::InsideBand, Place::Misclassified}) {
      std::cout << "  " << diagnosis.count(place) << ' ' << to_string(place) << '\n';
    }

    // No w can cost less than the dual objective, so meeting it proves that this one is the best.
    const hinge::Optimality proof = hinge::optimality(model);
    std::cout << "  primal objective " << proof.primal << ", dual " << proof.dual << '\n';
  }
  return 0;
}
