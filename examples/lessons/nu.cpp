// The nu-SVM trades C, whose right size is anyone's guess, for a share of the points: at most nu
// of them intrude on the band, and at least nu of them are support vectors.

#include <hinge/hinge.hpp>
#include <iostream>

#include "overlapping_points.hpp"

int main() {
  const auto [x, y] = OverlappingPoints();
  const hinge::Options precise{.tolerance = 1e-8};

  for (const double nu : {0.45, 0.65}) {
    const auto model = hinge::train(hinge::NuSvm{.nu = nu}, hinge::Linear{}, x, y, precise);
    const hinge::Diagnosis diagnosis = hinge::diagnose(model, x, y);
    const hinge::Index intruders =
        diagnosis.count(hinge::Place::InsideBand) + diagnosis.count(hinge::Place::Misclassified);
    std::cout << "nu = " << nu << ": " << intruders << " margin errors <= " << nu * double(x.rows())
              << " <= " << model.support_rows().size() << " support vectors\n";

    // It is the soft margin by another road, and the machine says which C leads to the same band.
    const double c = model.machine().c;
    const auto twin = hinge::train(hinge::SoftMargin{.c = c}, hinge::Linear{}, x, y, precise);
    std::cout << "  the band is " << model.margin_width() << " wide; with C = " << c << " it is "
              << twin.margin_width() << '\n';
  }

  // The overlap forces some errors on any line, so nu has a floor.
  try {
    hinge::train(hinge::NuSvm{.nu = 0.2}, hinge::Linear{}, x, y);
  } catch (const hinge::NoSolution& error) {
    std::cout << error.what() << '\n';
  }
  return 0;
}
