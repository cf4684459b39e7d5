package dev.olivine.it.harness;

/** What a test class asks of the JVMs of its daemons. */
record JvmOptions(boolean fourCarriers, boolean optimized) {
    static JvmOptions of(Class<?> testClass) {
        return new JvmOptions(
                testClass.isAnnotationPresent(FourCarriers.class),
                testClass.isAnnotationPresent(OptimizingCompiler.class)
                        || Boolean.getBoolean("olivine.optimized"));
    }

    JvmOptions withOptimizingCompiler() {
        return new JvmOptions(fourCarriers, true);
    }

    /**
     * Most daemons end before the optimizing compiler has paid for itself, so it is off unless
     * asked for.
     */
    String flags() {
        return (optimized ? "" : "-XX:TieredStopAtLevel=1")
                + (fourCarriers ? " -Djdk.virtualThreadScheduler.parallelism=4" : "");
    }
}
