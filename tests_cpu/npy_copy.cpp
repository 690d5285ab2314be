// For numpy_files.py: loads each file, prints its array and saves it again with ".out" after its name.
#include <tandem.h>

#include <iostream>
#include <span>
#include <string>

int main(int argc, char** argv) try {
  for (const std::string path : std::span(argv + 1, argv + argc)) {
    const tandem::NDArray array = tandem::io::loadNpy(path);
    std::cout << array << "\n;\n";
    tandem::io::saveNpy(path + ".out", array);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
