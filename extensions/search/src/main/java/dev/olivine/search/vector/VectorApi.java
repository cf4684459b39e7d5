package dev.olivine.search.vector;

/**
 * Finds the JDK's Vector API, which is an incubating module and so absent unless asked for.
 *
 * <p>A program may name it with {@code --add-modules}. The daemon does not, since the JVM would
 * then print a warning at every start and could not use its start cache. Instead its jar's manifest
 * exports {@code jdk.internal.module}, through which the module is loaded with the first index.
 */
final class VectorApi {
    private static final String MODULE = "jdk.incubator.vector";

    private VectorApi() {}

    /**
     * Returns whether the optimizing compiler runs. Without it the API is far slower than loops.
     */
    static boolean isFast() {
        String mode = System.getProperty("java.vm.info", "");
        return mode.contains("mixed mode") && !mode.contains("emulated-client");
    }

    /** Returns the kernels that use the API, or the plain ones if it is not to be had. */
    static DistanceKernels loadKernels() {
        try {
            if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
                Class.forName("jdk.internal.module.Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, MODULE);
            }
            return SimdKernels.isSupported() ? new SimdKernels() : new PlainKernels();
        } catch (ReflectiveOperationException | LinkageError unavailable) {
            return new PlainKernels();
        }
    }
}
