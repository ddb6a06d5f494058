// A kernel of your own. An SVM sees its samples only through the kernel, so they need not be
// vectors. Here they are words, and two words are alike if they share pairs of letters.

#include <hinge/hinge.hpp>
#include <iostream>
#include <string>
#include <vector>

int main() {
  const std::vector<std::string> words{
      "nothing", "thought", "weather", "through",  "shadow",   "walking",  "window", "brother",
      "ragazzo", "palazzo", "bambino", "giardino", "fratello", "cappello", "piazza", "mattina"};
  std::vector<std::string> languages(8, "English");
  languages.resize(16, "Italian");

  // This is the inner product of the words' counts of each pair of letters, and so a true kernel.
  const auto shared_pairs = [](const std::string& a, const std::string& b) {
    double count = 0;
    for (std::size_t i = 0; i + 1 < a.size(); ++i) {
      for (std::size_t j = 0; j + 1 < b.size(); ++j) {
        if (a[i] == b[j] && a[i + 1] == b[j + 1]) ++count;
      }
    }
    return count;
  };
  if (hinge::check_semidefinite(shared_pairs, words)) std::cout << "the kernel passes the check\n";

  const auto model = hinge::train(hinge::SoftMargin{.c = 10}, shared_pairs, words, languages);

  // The model keeps its own copy of the words that it needs.
  std::cout << "support vectors:";
  for (const std::string& word : model.support_vectors()) std::cout << ' ' << word;
  std::cout << '\n';

  for (const std::string word : {"throwing", "gattino", "mother", "castello"}) {
    std::cout << word << " looks " << model.predict(word) << '\n';
  }
  return 0;
}
