#version 450
#define QUADS 2
#include "tiles.glsl"
