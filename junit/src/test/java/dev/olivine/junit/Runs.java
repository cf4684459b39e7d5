package dev.olivine.junit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

import java.util.Arrays;
import java.util.Map;

/** Runs test classes from inside a test. */
final class Runs {
    private Runs() {}

    static TestExecutionSummary of(Map<String, String> configuration, Class<?>... classes) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(
                                        Arrays.stream(classes)
                                                .map(type -> selectClass(type))
                                                .toList())
                                .configurationParameters(configuration)
                                .build(),
                        listener);
        return listener.getSummary();
    }

    /** Returns how many tests ran, or throws the first failure. */
    static long passing(Map<String, String> configuration, Class<?>... classes) {
        TestExecutionSummary summary = of(configuration, classes);
        if (!summary.getFailures().isEmpty()) {
            throw new AssertionError(summary.getFailures().getFirst().getException());
        }
        return summary.getTestsSucceededCount();
    }

    /** Runs the class of that name, and fails unless it has tests and they pass. */
    public static void main(String[] args) throws ClassNotFoundException {
        if (passing(Map.of(), Class.forName(args[0])) == 0) {
            throw new AssertionError(args[0] + " has no test");
        }
    }
}
