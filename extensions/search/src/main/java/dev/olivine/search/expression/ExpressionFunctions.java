package dev.olivine.search.expression;

import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * The functions of expressions, by name. Arithmetic is strict, so that an index's FILTER gives the
 * same on every replica.
 */
final class ExpressionFunctions {
    private ExpressionFunctions() {}

    /** Returns a call of a function, or throws if there is none that takes so many arguments. */
    static RowExpression call(String name, List<RowExpression> arguments) {
        CallSite site = new CallSite(name.toLowerCase(Locale.ROOT), arguments);
        return switch (site.name()) {
            case "exists" -> {
                site.requireCount(1, 1);
                RowExpression tested = arguments.getFirst();
                yield row ->
                        RowValues.of(
                                !tested.isMissing(row) && !RowValues.isNull(tested.evaluate(row)));
            }
            case "case" -> {
                site.requireCount(3, 3);
                yield row ->
                        arguments
                                .get(RowValues.isTrue(arguments.getFirst().evaluate(row)) ? 1 : 2)
                                .evaluate(row);
            }
            case "abs" -> site.math(Math::abs);
            case "ceil" -> site.math(Math::ceil);
            case "floor" -> site.math(Math::floor);
            case "sqrt" -> site.math(Math::sqrt);
            case "exp" -> site.math(StrictMath::exp);
            case "log" -> site.math(StrictMath::log);
            case "log2" -> site.math(ExpressionFunctions::log2);
            case "lower" -> site.of(1, 1, call -> TextFunctions.shiftCase(call, 'A', 'a'));
            case "upper" -> site.of(1, 1, call -> TextFunctions.shiftCase(call, 'a', 'A'));
            case "substr" -> site.of(3, 3, TextFunctions::substring);
            case "format" -> site.of(1, Short.MAX_VALUE, TextFunctions::format);
            case "split" -> site.of(1, 3, TextFunctions::split);
            case "startswith" -> site.of(2, 2, TextFunctions::startsWith);
            case "contains" -> site.of(2, 2, TextFunctions::occurrences);
            case "strlen" -> site.of(1, 1, call -> (double) call.string(0).length());
            case "to_str" -> site.of(1, 1, call -> RowValues.text(call.get(0)));
            case "to_number" -> site.of(1, 1, ExpressionFunctions::toNumber);
            case "timefmt" -> site.of(1, 2, TimeFormats::format);
            case "parsetime" -> site.of(2, 2, TimeFormats::parse);
            case "minute" -> site.time(time -> startOf(time, ChronoUnit.MINUTES));
            case "hour" -> site.time(time -> startOf(time, ChronoUnit.HOURS));
            case "day" -> site.time(time -> startOf(time, ChronoUnit.DAYS));
            case "month" -> site.time(time -> startOf(time.withDayOfMonth(1), ChronoUnit.DAYS));
            case "year" -> site.time(LocalDateTime::getYear);
            case "monthofyear" -> site.time(time -> time.getMonthValue() - 1L);
            case "dayofyear" -> site.time(time -> time.getDayOfYear() - 1L);
            case "dayofmonth" -> site.time(LocalDateTime::getDayOfMonth);
            case "dayofweek" -> site.time(time -> time.getDayOfWeek().getValue() % 7);
            case "geodistance" -> site.of(2, 4, ExpressionFunctions::geoDistance);
            case "matched_terms" -> throw unsupported("the function matched_terms");
            default -> throw refusal("Unknown function name '%s'", name);
        };
    }

    private record CallSite(String name, List<RowExpression> arguments) {
        void requireCount(int min, int max) {
            if (arguments.size() < min || arguments.size() > max) {
                throw new CommandException(
                        "Function '"
                                + name
                                + "' expects "
                                + (min == max ? "" : "between " + min + " and ")
                                + max
                                + " arguments, but got "
                                + arguments.size());
            }
        }

        RowExpression of(int min, int max, Function<FunctionCall, Object> body) {
            requireCount(min, max);
            return row -> {
                List<Object> values = new ArrayList<>(arguments.size());
                for (RowExpression argument : arguments) {
                    Object value = argument.evaluate(row);
                    row.step(value instanceof Bytes text ? 1 + text.length() / 64 : 1);
                    values.add(value);
                }
                return body.apply(new FunctionCall(name, values, row));
            };
        }

        RowExpression math(DoubleUnaryOperator function) {
            return of(1, 1, call -> function.applyAsDouble(numberOrNan(call.get(0))));
        }

        RowExpression time(ToLongFunction<LocalDateTime> function) {
            return of(
                    1,
                    1,
                    call -> {
                        LocalDateTime time =
                                numberOrNan(call.get(0)) < 0
                                        ? null
                                        : TimeFormats.timeOf(call.get(0));
                        return time == null
                                ? RowValues.NULL
                                : (Object) (double) function.applyAsLong(time);
                    });
        }
    }

    private static double numberOrNan(Object value) {
        return Objects.requireNonNullElse(RowValues.number(value), Double.NaN);
    }

    private static long startOf(LocalDateTime time, ChronoUnit unit) {
        return time.truncatedTo(unit).toEpochSecond(ZoneOffset.UTC);
    }

    /** It is exact for powers of two, which a quotient of logarithms is not. */
    private static double log2(double number) {
        int exponent = Math.getExponent(number);
        return exponent + StrictMath.log(Math.scalb(number, -exponent)) / StrictMath.log(2);
    }

    private static Object toNumber(FunctionCall call) {
        Double number = RowValues.number(call.get(0));
        if (number == null) {
            throw refusal(
                    "to_number: cannot convert string '%s'",
                    Utf8.text(RowValues.text(call.get(0))));
        }
        return number;
    }

    /** Each of the two points is two numbers, or one string with both. */
    private static Object geoDistance(FunctionCall call) {
        List<Double> degrees = new ArrayList<>();
        for (Object value : call.values()) {
            if (value instanceof Bytes text) {
                for (String part : Utf8.text(text).split("[, ]+", 2)) {
                    degrees.add(numberOrNan(Utf8.bytes(part)));
                }
            } else {
                degrees.add(numberOrNan(value));
            }
        }
        return degrees.size() != 4
                ? Double.NaN
                : Math.rint(
                                100
                                        * new Coordinates(degrees.get(0), degrees.get(1))
                                                .metersTo(degrees.get(2), degrees.get(3)))
                        / 100;
    }
}
