package dev.olivine.search.schema;

import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;

/**
 * Reads the record of spelling dictionaries that RediSearch puts in every dump, if it holds none.
 */
public final class NoDictionariesType implements AuxiliaryType<Long> {
    @Override
    public String name() {
        return "scdtype00";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public boolean followsKeys() {
        return true;
    }

    @Override
    public boolean isEmpty(Long count) {
        return count == 0;
    }

    @Override
    public boolean goesWith(int database) {
        return false;
    }

    @Override
    public long heapBytes(Long count) {
        return 0;
    }

    @Override
    public void write(Long count, ModuleOutput out) {
        out.writeLong(count);
    }

    @Override
    public Long read(ModuleInput in, int version) {
        if (in.readLong() != 0) {
            throw new IllegalArgumentException(
                    "Olivine does not support the dictionaries of FT.DICTADD");
        }
        return 0L;
    }
}
