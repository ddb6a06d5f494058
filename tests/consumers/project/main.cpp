#include <hinge/hinge.hpp>
#include <iostream>

#include "margins.hpp"

// All eight points of same/clean.svm are support vectors, and none reaches this C.
int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto data = hinge::read_libsvm(argv[1]);
  const auto model =
      hinge::train(hinge::SoftMargin{.c = 10}, hinge::Rbf{.gamma = 0.5}, data.x, data.y);
  const auto label = model.predict(data.x);
  const auto score = model.decision_function(data.x);

  int right = 0;
  for (hinge::Index i = 0; i < data.y.size(); ++i) right += label[i] == data.y[i] ? 1 : 0;
  std::cout << right << " of 8 right; decision values:\n" << score << '\n';
  return right == 8 && all_on_the_margins(data, score) ? 0 : 1;
}
