// Convolution: a 7 by 7 filter slides over an image, and the short inner loops waste the vectors.
#define WIDTH 7

void convolution(int h, int w, float out[h][w], float image[h + WIDTH - 1][w + WIDTH - 1],
                 float filter[WIDTH][WIDTH]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      out[y][x] = 0;
      for (int p = 0; p < WIDTH; p++)
        for (int q = 0; q < WIDTH; q++)
          out[y][x] += filter[p][q] * image[y + p][x + q];
    }
}
