// Trains a small network on points that it draws, and tests it on others.
#include "classifier.h"

#include <iostream>

int main() try {
  const classifier::Data training = classifier::drawSpirals(600, 1);
  const classifier::Parameters parameters = classifier::train(training, 32, 500);
  std::cout << "training loss: " << classifier::crossEntropy(parameters, training)
            << "\naccuracy on new points: " << classifier::accuracy(parameters, classifier::drawSpirals(3000, 2))
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
