package dev.olivine.lua.value;

/** Something that takes a script's memory, and that a {@link Census} therefore counts. */
public abstract class HeapObject {
    /** The number of the latest census that reached this object. */
    int lastCensus;

    private int serial;

    /** Returns what stands for this object's address, which is 0 until a script has asked. */
    public final int serial() {
        return serial;
    }

    public final void setSerial(int serial) {
        this.serial = serial;
    }

    /** Shows the census what this object refers to, and returns its own size in bytes. */
    protected abstract long trace(Census census);

    /** Returns the type that scripts see. */
    public LuaType type() {
        return LuaType.USERDATA;
    }
}
