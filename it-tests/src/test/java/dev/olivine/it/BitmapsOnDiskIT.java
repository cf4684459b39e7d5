package dev.olivine.it;

import dev.olivine.it.harness.ValuesOnDisk;

@ValuesOnDisk
class BitmapsOnDiskIT extends BitmapsIT {}
