#pragma once

float affine(float x) { return x * SCALE + SHIFT; }
