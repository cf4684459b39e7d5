package dev.olivine.search.text;

import org.jspecify.annotations.Nullable;
import org.tartarus.snowball.SnowballStemmer;
import org.tartarus.snowball.ext.ArabicStemmer;
import org.tartarus.snowball.ext.ArmenianStemmer;
import org.tartarus.snowball.ext.BasqueStemmer;
import org.tartarus.snowball.ext.CatalanStemmer;
import org.tartarus.snowball.ext.DanishStemmer;
import org.tartarus.snowball.ext.DutchStemmer;
import org.tartarus.snowball.ext.EnglishStemmer;
import org.tartarus.snowball.ext.FinnishStemmer;
import org.tartarus.snowball.ext.FrenchStemmer;
import org.tartarus.snowball.ext.GermanStemmer;
import org.tartarus.snowball.ext.GreekStemmer;
import org.tartarus.snowball.ext.HindiStemmer;
import org.tartarus.snowball.ext.HungarianStemmer;
import org.tartarus.snowball.ext.IndonesianStemmer;
import org.tartarus.snowball.ext.IrishStemmer;
import org.tartarus.snowball.ext.ItalianStemmer;
import org.tartarus.snowball.ext.LithuanianStemmer;
import org.tartarus.snowball.ext.NepaliStemmer;
import org.tartarus.snowball.ext.NorwegianStemmer;
import org.tartarus.snowball.ext.PortugueseStemmer;
import org.tartarus.snowball.ext.RomanianStemmer;
import org.tartarus.snowball.ext.RussianStemmer;
import org.tartarus.snowball.ext.SerbianStemmer;
import org.tartarus.snowball.ext.SpanishStemmer;
import org.tartarus.snowball.ext.SwedishStemmer;
import org.tartarus.snowball.ext.TamilStemmer;
import org.tartarus.snowball.ext.TurkishStemmer;
import org.tartarus.snowball.ext.YiddishStemmer;

import java.util.Locale;

/** The languages that have a stemmer, with the numbers that stand for them in Redis's snapshots. */
public enum TextLanguage {
    ENGLISH(0),
    ARABIC(1),
    BASQUE(2),
    CATALAN(3),
    DANISH(5),
    DUTCH(6),
    FINNISH(7),
    FRENCH(8),
    GERMAN(9),
    GREEK(10),
    HINDI(11),
    HUNGARIAN(12),
    ITALIAN(13),
    INDONESIAN(14),
    IRISH(15),
    LITHUANIAN(16),
    NEPALI(17),
    NORWEGIAN(18),
    PORTUGUESE(19),
    ROMANIAN(20),
    RUSSIAN(21),
    SPANISH(22),
    SWEDISH(23),
    TAMIL(24),
    TURKISH(25),
    ARMENIAN(26),
    SERBIAN(27),
    YIDDISH(28);

    private final int storedCode;

    TextLanguage(int storedCode) {
        this.storedCode = storedCode;
    }

    /** Takes a name in any case, and returns null if it is none of these. */
    public static @Nullable TextLanguage named(String name) {
        for (TextLanguage language : values()) {
            if (language.name().equalsIgnoreCase(name)) {
                return language;
            }
        }
        return null;
    }

    public int storedCode() {
        return storedCode;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    SnowballStemmer newStemmer() {
        return switch (this) {
            case ENGLISH -> new EnglishStemmer();
            case ARABIC -> new ArabicStemmer();
            case BASQUE -> new BasqueStemmer();
            case CATALAN -> new CatalanStemmer();
            case DANISH -> new DanishStemmer();
            case DUTCH -> new DutchStemmer();
            case FINNISH -> new FinnishStemmer();
            case FRENCH -> new FrenchStemmer();
            case GERMAN -> new GermanStemmer();
            case GREEK -> new GreekStemmer();
            case HINDI -> new HindiStemmer();
            case HUNGARIAN -> new HungarianStemmer();
            case ITALIAN -> new ItalianStemmer();
            case INDONESIAN -> new IndonesianStemmer();
            case IRISH -> new IrishStemmer();
            case LITHUANIAN -> new LithuanianStemmer();
            case NEPALI -> new NepaliStemmer();
            case NORWEGIAN -> new NorwegianStemmer();
            case PORTUGUESE -> new PortugueseStemmer();
            case ROMANIAN -> new RomanianStemmer();
            case RUSSIAN -> new RussianStemmer();
            case SPANISH -> new SpanishStemmer();
            case SWEDISH -> new SwedishStemmer();
            case TAMIL -> new TamilStemmer();
            case TURKISH -> new TurkishStemmer();
            case ARMENIAN -> new ArmenianStemmer();
            case SERBIAN -> new SerbianStemmer();
            case YIDDISH -> new YiddishStemmer();
        };
    }
}
