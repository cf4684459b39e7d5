package dev.olivine.persistence.rdb;

import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.value.ModuleBody;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Writes the value of a module type. {@link ModuleReader} describes the form. */
final class ModuleWriter implements ModuleOutput {
    private interface ModuleFields {
        void write() throws IOException;
    }

    private final RdbOutput out;

    ModuleWriter(RdbOutput out) {
        this.out = out;
    }

    void write(ModuleBody<?> body) throws IOException {
        write(body.type(), body::writeTo);
    }

    void write(AuxiliaryValue<?> value) throws IOException {
        write(
                value.type(),
                fields -> {
                    fields.writeLong(ModuleReader.placeOf(value.type()));
                    value.writeTo(fields);
                });
    }

    private void write(ModuleType<?> type, Consumer<ModuleOutput> fields) throws IOException {
        long id = 0;
        String name = type.name();
        for (int i = 0; i < name.length(); i++) {
            id = id << ModuleReader.CHARACTER_BITS | ModuleReader.ALPHABET.indexOf(name.charAt(i));
        }
        out.length(id << ModuleReader.VERSION_BITS | type.version());
        try {
            fields.accept(this);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        out.length(ModuleReader.END);
    }

    @Override
    public void writeLong(long value) {
        field(ModuleReader.UNSIGNED, () -> out.length(value));
    }

    @Override
    public void writeFloat(float value) {
        field(ModuleReader.FLOAT, () -> out.littleEndianInt(Float.floatToRawIntBits(value)));
    }

    @Override
    public void writeDouble(double value) {
        field(ModuleReader.DOUBLE, () -> out.littleEndian(Double.doubleToRawLongBits(value)));
    }

    @Override
    public void writeBytes(Bytes value) {
        field(ModuleReader.STRING, () -> out.string(value));
    }

    private void field(int tag, ModuleFields content) {
        try {
            out.length(tag);
            content.write();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
