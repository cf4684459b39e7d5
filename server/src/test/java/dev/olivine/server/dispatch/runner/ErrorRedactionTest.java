package dev.olivine.server.dispatch.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.protocol.Request;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;

class ErrorRedactionTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            textBlock =
                    """
                    SELECT 20;        ERR DB index is out of range;       ERR DB index is out of range
                    SET a;            ERR bad arguments for 'set';        ERR bad arguments for 'set'
                    XACK k g;         NOGROUP No key 'k' or group 'g';    NOGROUP No key (redacted)
                    EXPIRE k 1 Ann;   ERR Unsupported option ANN;         ERR Unsupported option (redacted)
                    X 0123456789abcdefgh; ERR bad 0123456789abcdef...;    ERR bad (redacted)
                    SET err;          ERR it can't be;                    ERR it can't be
                    """)
    void anErrorEndsWhereItWouldRepeatAnArgument(String command, String error, String shown) {
        assertThat(ErrorRedaction.withoutArguments(error, Request.of(command.split(" ", -1))))
                .isEqualTo(shown);
    }

    @Test
    void aFaultKeepsItsTypesAndItsTraceButNoData() {
        Throwable fault = new NumberFormatException("For input string: private");
        fault.initCause(new IOException("dump.rdb is damaged (key \"private\")"));
        StringWriter trace = new StringWriter();
        new RedactedFault(fault).printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString())
                .contains("NumberFormatException", "dump.rdb is damaged", "aFaultKeepsItsTypes")
                .doesNotContain("private");
    }
}
