#include "cli/program.hpp"

int main(int argc, char** argv) { return lazaret::cli::run_program({argv + 1, argv + argc}); }
