package dev.olivine.cluster;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;

import org.junit.jupiter.api.Test;

/** The server's own test of these rules cannot see this module. */
class ClusterArchitectureTest {
    @Test
    void packagesFormNoCycleAndHaveNoStaticState() {
        JavaClasses classes = new ClassFileImporter().importPackages("dev.olivine.cluster");
        slices().matching("dev.olivine.(**)").should().beFreeOfCycles().check(classes);
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .check(classes);
    }
}
