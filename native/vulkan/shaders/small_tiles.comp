#version 450
#define QUADS 1
#include "tiles.glsl"
