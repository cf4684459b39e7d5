package dev.olivine.server.scripting.lua;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/**
 * The C functions of lua.h that are used, with pointers as longs. Initializing this class loads the
 * library, once for the JVM.
 *
 * <p>A leaf neither allocates nor calls back, so calling it costs about as much as it does from C.
 */
@SuppressWarnings("restricted")
final class LuaCApi {
    // The signatures, named result first: V is void, I int, D double, and P a pointer or a size.
    public interface VP {
        void call(long a);
    }

    public interface VPI {
        void call(long a, int b);
    }

    public interface VPP {
        void call(long a, long b);
    }

    public interface VPD {
        void call(long a, double b);
    }

    public interface VPII {
        void call(long a, int b, int c);
    }

    public interface VPPI {
        void call(long a, long b, int c);
    }

    public interface VPPP {
        void call(long a, long b, long c);
    }

    public interface IP {
        int call(long a);
    }

    public interface IPI {
        int call(long a, int b);
    }

    public interface IPII {
        int call(long a, int b, int c);
    }

    public interface IPIP {
        int call(long a, int b, long c);
    }

    public interface IPPP {
        int call(long a, long b, long c);
    }

    public interface IPIII {
        int call(long a, int b, int c, int d);
    }

    public interface IPPII {
        int call(long a, long b, int c, int d);
    }

    public interface IPPPP {
        int call(long a, long b, long c, long d);
    }

    public interface DPI {
        double call(long a, int b);
    }

    public interface PPI {
        long call(long a, int b);
    }

    public interface PPP {
        long call(long a, long b);
    }

    public interface PPIP {
        long call(long a, int b, long c);
    }

    static final int REGISTRY = -10000;
    static final int GLOBALS = -10002;

    private static final Linker LINKER = Linker.nativeLinker();
    private static final SymbolLookup SYMBOLS = NativeLibrary.load().or(LINKER.defaultLookup());

    /** The whole address space. */
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    static final PPP REALLOC = bind("realloc", PPP.class);
    static final VP FREE = leaf("free", VP.class);

    static final PPP NEW_STATE = bind("lua_newstate", PPP.class);
    static final VP CLOSE = bind("lua_close", VP.class);
    static final IPII GC = bind("lua_gc", IPII.class);
    static final IPPPP LOAD_BUFFER = bind("luaL_loadbuffer", IPPPP.class);
    static final IPIII PCALL = bind("lua_pcall", IPIII.class);
    static final IPPII SET_HOOK = leaf("lua_sethook", IPPII.class);
    static final IPIP GET_STACK = leaf("lua_getstack", IPIP.class);
    static final IPPP GET_INFO = leaf("lua_getinfo", IPPP.class);

    static final IP GET_TOP = leaf("lua_gettop", IP.class);
    static final VPI SET_TOP = leaf("lua_settop", VPI.class);
    static final VPI INSERT = leaf("lua_insert", VPI.class);
    static final VPI REPLACE = leaf("lua_replace", VPI.class);
    static final IPI CHECK_STACK = bind("lua_checkstack", IPI.class);

    static final IPI TYPE = leaf("lua_type", IPI.class);
    static final IPI IS_NUMBER = leaf("lua_isnumber", IPI.class);
    static final IPI TO_BOOLEAN = leaf("lua_toboolean", IPI.class);
    static final DPI TO_NUMBER = leaf("lua_tonumber", DPI.class);
    static final PPI TO_USERDATA = leaf("lua_touserdata", PPI.class);
    static final PPIP TO_STRING = bind("lua_tolstring", PPIP.class);

    /** Only for a value that is a string already. */
    static final PPIP STRING = leaf("lua_tolstring", PPIP.class);

    /** Not for a number, which it would convert. */
    static final PPI LENGTH = leaf("lua_objlen", PPI.class);

    static final VP PUSH_NIL = leaf("lua_pushnil", VP.class);
    static final VPI PUSH_BOOLEAN = leaf("lua_pushboolean", VPI.class);
    static final VPD PUSH_NUMBER = leaf("lua_pushnumber", VPD.class);
    static final VPP PUSH_POINTER = leaf("lua_pushlightuserdata", VPP.class);
    static final VPI PUSH_VALUE = leaf("lua_pushvalue", VPI.class);
    static final VPPP PUSH_STRING = bind("lua_pushlstring", VPPP.class);
    static final VPPI PUSH_CLOSURE = bind("lua_pushcclosure", VPPI.class);

    static final VPII CREATE_TABLE = bind("lua_createtable", VPII.class);
    static final VPI RAW_GET = leaf("lua_rawget", VPI.class);
    static final VPII RAW_GET_AT = leaf("lua_rawgeti", VPII.class);
    static final VPI RAW_SET = bind("lua_rawset", VPI.class);
    static final VPII RAW_SET_AT = bind("lua_rawseti", VPII.class);
    static final IPI NEXT = leaf("lua_next", IPI.class);
    static final IPI GET_METATABLE = leaf("lua_getmetatable", IPI.class);
    static final IPI SET_ENVIRONMENT = leaf("lua_setfenv", IPI.class);
    static final IPI REF = bind("luaL_ref", IPI.class);
    static final VPII UNREF = bind("luaL_unref", VPII.class);

    /** Never called from Java: Lua calls it as a hook. */
    static final long ERROR = address("lua_error");

    private LuaCApi() {}

    static long address(String name) {
        return SYMBOLS.findOrThrow(name).address();
    }

    /** Makes a C function of an object's method, which must never throw. */
    static long callback(
            MethodHandles.Lookup owner, Object target, String name, MethodType type, Arena arena) {
        try {
            MethodHandle method = owner.bind(target, name, type);
            return LINKER.upcallStub(method, describe(type), arena).address();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(name, e);
        }
    }

    private static <T> T leaf(String name, Class<T> signature) {
        return bind(name, signature, Linker.Option.critical(false));
    }

    private static <T> T bind(String name, Class<T> signature, Linker.Option... options) {
        Method call = signature.getMethods()[0];
        MethodType type = MethodType.methodType(call.getReturnType(), call.getParameterTypes());
        return MethodHandleProxies.asInterfaceInstance(
                signature,
                LINKER.downcallHandle(SYMBOLS.findOrThrow(name), describe(type), options));
    }

    private static FunctionDescriptor describe(MethodType type) {
        MemoryLayout[] parameters =
                type.parameterList().stream().map(LuaCApi::layout).toArray(MemoryLayout[]::new);
        return type.returnType() == void.class
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(type.returnType()), parameters);
    }

    private static MemoryLayout layout(Class<?> type) {
        return type == int.class ? JAVA_INT : type == long.class ? JAVA_LONG : JAVA_DOUBLE;
    }
}
