// Runs an op where TANDEM_DEVICE says, and prints its result or why it cannot.
#include <tandem/array/NDArrayFactory.h>

#include <iostream>

int main() try { std::cout << tandem::NDArrayFactory::ones({2}) + 1 << '\n'; } catch (const tandem::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
