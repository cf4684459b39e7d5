package dev.olivine.server;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

import org.junit.jupiter.api.Test;

import java.time.Instant;

class ArchitectureTest {
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages("dev.olivine");

    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("protocol")
                .definedBy("dev.olivine.protocol..")
                .layer("storage")
                .definedBy("dev.olivine.storage..")
                .layer("persistence")
                .definedBy("dev.olivine.persistence..")
                .layer("server")
                .definedBy("dev.olivine.server..")
                .whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("storage")
                .mayNotAccessAnyLayer()
                .whereLayer("persistence")
                .mayOnlyAccessLayers("protocol", "storage")
                .check(CLASSES);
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
                        "dev.olivine.server", "dev.olivine.server.network", "dev.olivine.cluster..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.olivine.server.network")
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
}
