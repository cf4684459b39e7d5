package dev.olivine.lua.codec;

import dev.olivine.lua.vm.TestInterpreter;

final class CodecFixture {
    private CodecFixture() {}

    /** Returns an interpreter with the four libraries. */
    static TestInterpreter interpreter() {
        return new TestInterpreter(
                new JsonLibrary(), new MessagePackLibrary(), new StructLibrary(), new BitLibrary());
    }
}
