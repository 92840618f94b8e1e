#include "gcn/decoder.hpp"
