package dev.olivine.server;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

class ArchitectureTest {
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages("dev.olivine");

    /**
     * The packages below {@code dev.olivine}, lowest first. One that is not listed belongs to the
     * nearest that contains it.
     */
    private static final List<String> LAYERS =
            List.of(
                    "protocol",
                    "storage",
                    "storage.compact",
                    "storage.table",
                    "storage.stream",
                    "storage.value",
                    "storage.change",
                    "storage.keyspace",
                    "persistence.disk",
                    "persistence.log",
                    "persistence.rdb",
                    "persistence.values",
                    "persistence.backlog",
                    "persistence.aof",
                    "persistence.loading",
                    "persistence.lifecycle",
                    "persistence.sync",
                    "persistence.tools",
                    "persistence",
                    "lua.value",
                    "lua.vm",
                    "lua.compiler",
                    "lua.library",
                    "lua.codec",
                    "server.config.value",
                    "server.config",
                    "server.security",
                    "server.events",
                    "server.engine",
                    "server.session",
                    "server.telemetry",
                    "server.dispatch.api",
                    "server.dispatch.extension",
                    "server.dispatch.runner",
                    "server.commands",
                    "server.scripting",
                    "server.frontend",
                    "server.replication.replica",
                    "server.replication.primary",
                    "server.replication",
                    "server",
                    "server.daemon");

    @Test
    void aLayerUsesOnlyThoseBeforeIt() {
        assertThat(CLASSES.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> layerOf(use.getTargetClass()) > layerOf(use.getOriginClass()))
                .map(Dependency::getDescription)
                .isEmpty();
    }

    @Test
    void storageKnowsNothingOfTheProtocol() {
        noClasses()
                .that()
                .resideInAPackage("dev.olivine.storage..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.olivine.protocol..")
                .check(CLASSES);
    }

    @Test
    void luaKnowsNothingOfTheServerAndOnlyScriptingKnowsOfLua() {
        noClasses()
                .that()
                .resideInAPackage("dev.olivine.lua..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.olivine\\.(?!lua\\.).*")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.olivine.lua..", "dev.olivine.server.scripting")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.olivine.lua..")
                .check(CLASSES);
    }

    @Test
    void onlyOneClassOfTheDaemonCallsNativeCode() {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName("dev.olivine.server.daemon.SystemCalls")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.lang.foreign..")
                .check(CLASSES);
    }

    @Test
    void eachPackageBelongsToAListedArea() {
        assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
                .filteredOn(
                        name ->
                                name.matches(
                                        "dev\\.olivine\\.(storage|persistence|lua|server)\\.\\w+"))
                .isNotEmpty()
                .allMatch(
                        name ->
                                LAYERS.stream()
                                        .anyMatch(
                                                layer ->
                                                        ("dev.olivine." + layer).startsWith(name)));
    }

    @Test
    void noPackageHasMoreThanThirtyClasses() {
        assertThat(topLevelClasses().collect(groupingBy(JavaClass::getPackageName, counting())))
                .allSatisfy(
                        (name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(30));
    }

    @Test
    void noClassNameIsUsedTwice() {
        assertThat(
                        CLASSES.stream()
                                .filter(each -> !each.isAnonymousClass())
                                .map(JavaClass::getSimpleName)
                                .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.olivine.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void packagesAreNamedForTheirSubject() {
        assertThat(CLASSES.stream().map(JavaClass::getPackageName))
                .isNotEmpty()
                .noneMatch(name -> name.matches(".*\\.(util|impl|common)s?(\\..*)?"));
    }

    @Test
    void storageDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.olivine.storage..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.nio.file..", "java.net..")
                .check(CLASSES);
    }

    @Test
    void persistenceReachesFilesOnlyThroughItsDisk() {
        noClasses()
                .that(resideInAPackage("dev.olivine.persistence.."))
                .and()
                .haveNameNotMatching(".*\\.disk\\.(System.*|LocalProcesses)")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.nio\\.(file\\.Files|channels\\..*)|java\\.io\\..*File.*")
                .check(CLASSES);
    }

    @Test
    void commandsKnowNothingOfSocketsAndNobodyOfSelectors() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.olivine.server",
                        "dev.olivine.server.frontend.network",
                        "dev.olivine.cluster..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.olivine.server.frontend.network")
                .check(CLASSES);
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.nio\\.channels\\.Select.*")
                .check(CLASSES);
    }

    @Test
    void noStaticFieldCanBeReassigned() {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .check(CLASSES);
    }

    @Test
    void theTimeOfDayComesFromTheInjectedClock() {
        noClasses()
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CLASSES);
    }

    @Test
    void onlyTheDaemonEndsTheJvm() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.olivine.server.daemon")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(CLASSES);
    }

    private static Stream<JavaClass> topLevelClasses() {
        return CLASSES.stream()
                .filter(
                        type ->
                                type.isTopLevelClass()
                                        && !type.getSimpleName().equals("package-info"));
    }

    /** Puts other libraries below every layer, and the embedded API above. */
    private static int layerOf(JavaClass type) {
        String name = type.getBaseComponentType().getPackageName();
        if (!name.startsWith("dev.olivine")) {
            return -1;
        }
        for (;
                name.length() > "dev.olivine".length();
                name = name.substring(0, name.lastIndexOf('.'))) {
            int layer = LAYERS.indexOf(name.substring("dev.olivine.".length()));
            if (layer >= 0) {
                return layer;
            }
        }
        return LAYERS.size();
    }
}
