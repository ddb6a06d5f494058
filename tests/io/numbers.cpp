#include "hinge/core/numbers.hpp"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "hinge/detail/core/indices.hpp"
#include "hinge/detail/io/scanner.hpp"
#include "support/catch.hpp"

namespace hinge::detail {

TEST_CASE("Numbers are written in their shortest form and read back to the bit") {
  CHECK(number_text(0.1) == "0.1");
  CHECK(number_text(-3.0) == "-3");
  CHECK(number_text(Index{9'007'199'254'740'993}) == "9007199254740993");
  CHECK(read_number("5e-324") == 0x1p-1074);
  Random random(1);
  for (int i = 0; i < 10'000; ++i) {
    const auto value = std::bit_cast<double>(random.next());
    if (is_finite(value)) REQUIRE(read_number(number_text(value)) == value);
  }
}

TEST_CASE("The scanner rounds as strtod does") {
  Random random(2);
  const auto digits = [&](Index count) {
    std::string text(count, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random.below(10));
    return text;
  };
  for (int i = 0; i < 100'000; ++i) {
    std::string text = (i % 2 == 0 ? "-" : "") + digits(1 + random.below(11));
    if (i % 3 != 0) text += "." + digits(random.below(13));
    if (i % 5 < 2) text += "e" + number_text(random.below(70) - 35);
    text += '\n';
    double value = 0;
    if (!Scanner(text.data()).number(value) || value != std::strtod(text.c_str(), nullptr)) {
      FAIL(text << " was read as " << number_text(value));
    }
  }
  SUCCEED();
}

TEST_CASE("Only a whole, finite, decimal number is read") {
  const std::string text = GENERATE("", "+", "-", ".", "+-1", "--1", "++1", "1e", "1e+", "e5", "1x",
                                    "0x10", "1,5", "1.2.3", "nan", "-inf", "1e999", "1e-999");
  CAPTURE(text);
  double value = 0;
  CHECK(!read_number(text));
  CHECK(!read_integer(text));
  CHECK(!Scanner((text + '\n').c_str()).number(value));
}

TEST_CASE("A plus sign and a bare decimal point are allowed") {
  CHECK(read_number("+.5") == 0.5);
  CHECK(read_number("5.") == 5);
  CHECK(read_integer("+12") == 12);
  CHECK(!read_integer("1.0"));
}

}  // namespace hinge::detail
