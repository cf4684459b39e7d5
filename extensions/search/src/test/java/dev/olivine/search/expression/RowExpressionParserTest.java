package dev.olivine.search.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.dispatch.api.CommandException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

class RowExpressionParserTest {
    /** Every property is 7, but for {@code @none}. */
    private static final class SevenInputs implements RowExpression.RowInputs {
        @Override
        public Object get(int slot) {
            return slot == 0 ? 7.0 : null;
        }

        @Override
        public void step(long count) {}

        @Override
        public void spend(long bytes) {}
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '~',
            textBlock =
                    """
                    1+2*3-@x%4 ; 4
                    2^3^2 - -1 ; 513
                    @x-1-1 ; 5
                    1/0 ; inf
                    1/300000 ; 3.33333333333e-06
                    1e20 ; 1e+20
                    !@x == 1 && 1 < 2 ; 1
                    1 || @none ; 1
                    '7' == @x ; 1
                    'a' != 1 ; 1
                    NULL == NULL ; 1
                    case(exists(@none), @none, 'no') ; no
                    log2(8) + floor(-0.5) + abs(-2) ; 4
                    upper(substr("he\\"llo", 1, -1)) ; E"LL
                    contains('aaaab', 'aa') ; 3
                    format('%s%% %s', @x, NULL) ; 7% (null)
                    split(' a, b ,,c') ; [a, b, c]
                    timefmt(1517417144) ; 2018-01-31T16:45:44Z
                    timefmt(86400, '%a %e %b %y %I%p') ; Fri  2 Jan 70 12AM
                    parsetime('2018-1-31T16:45:44Z', '%FT%TZ') ; 1517417144
                    parsetime('20180131', '%Y%m%d') == day(1517417144) ; 1
                    parsetime('2018-13-01', '%F') ; NULL
                    month(1517417144) ; 1514764800
                    dayofweek(1517417144) + dayofyear(1517417144) + monthofyear(1517417144) ; 33
                    geodistance('13.361389,38.115556', 15.087269, 37.502669) ; 166274.26
                    1 < 2 < 3 ; -Syntax error at offset 6 near '< 3'
                    'a' + 1 ; -Invalid numeric value
                    'a' < 1 ; -Error converting string 'a' to number
                    nope(1) ; -Unknown function name 'nope'
                    abs() ; -Function 'abs' expects 1 arguments, but got 0
                    """)
    void values(String expression, String value) {
        assertThat(evaluate(expression)).isEqualTo(value);
    }

    @Test
    void nestingIsLimitedAndALongRunIsNot() {
        for (String opening : List.of("(", "!", "abs(", "2^")) {
            assertThat(evaluate(opening.repeat(20_000))).contains("nest at most");
        }
        assertThat(evaluate("1" + "+1".repeat(30_000))).isEqualTo("30001");
    }

    @Test
    void damagedExpressionsGiveAValueOrARefusal() {
        Random random = new Random(18);
        int values = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder text = new StringBuilder(expression(random, 3));
            if (random.nextBoolean()) {
                int at = random.nextInt(text.length());
                text.replace(
                        at, at + random.nextInt(3), pick(random, "( ) , ' \\ @ ! é . e - & %"));
            }
            values += evaluate(text.toString()).startsWith("-") ? 0 : 1;
        }
        assertThat(values).isBetween(2000, 18_000);
    }

    private static String expression(Random random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(3)) {
            case 0 ->
                    pick(
                            random,
                            "0 -3 2.5 1e300 -1e14 9e14 inf @x @none NULL '' 'a,b' '%s'"
                                    + " '%c%G%V%y%z%s' '12' '%j' '1,2'");
            case 1 ->
                    expression(random, depth - 1)
                            + pick(random, "+ - * / % ^ == < && ||")
                            + expression(random, depth - 1);
            default ->
                    pick(
                                    random,
                                    "substr format split contains startswith timefmt parsetime"
                                            + " month log2 lower case exists geodistance to_str"
                                            + " to_number")
                            + Stream.generate(() -> expression(random, depth - 1))
                                    .limit(1 + random.nextInt(3))
                                    .collect(Collectors.joining(",", "(", ")"));
        };
    }

    private static String pick(Random random, String choices) {
        String[] all = choices.split(" ", -1);
        return all[random.nextInt(all.length)];
    }

    private static String evaluate(String text) {
        try {
            Object value =
                    RowExpressionParser.parse(text, name -> name.equals("none") ? 1 : 0)
                            .evaluate(new SevenInputs());
            return (value instanceof Double ? RowValues.text(value) : value).toString();
        } catch (CommandException e) {
            return "-" + e.getMessage();
        }
    }
}
