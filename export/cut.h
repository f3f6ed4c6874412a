#include "importer/cut/cut.h"
