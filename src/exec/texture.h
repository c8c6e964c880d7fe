#pragma once

typedef struct TextureTable {
  unsigned count;
} TextureTable;
