package org.tandemnd;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * A table of numbers, as a CSV file holds one. Closing it closes its values.
 *
 * @param values a matrix with a row for each row of the file
 * @param names one for each column, or none if the file has no header
 */
public record Table(NDArray values, List<String> names) implements AutoCloseable {
  /** What is left unset is taken from the file. An error says which to set where the file is ambiguous. */
  public static final class CsvOptions {
    private String[] columns = {};
    private DataType dtype = DataType.FLOAT64;
    private int header;
    private char separator;
    private char decimal;
    private long skipLines;

    /** Starts with everything unset. */
    public CsvOptions() {}

    /** Reads only these columns, in this order. The others may then hold text. */
    public CsvOptions columns(String... names) {
      columns = Require.nonNull(names, "names").clone();
      return this;
    }

    /** The values' dtype, which is otherwise float64. */
    public CsvOptions dtype(DataType type) {
      dtype = Require.nonNull(type, "type");
      return this;
    }

    /** Whether a row of names comes before the numbers. */
    public CsvOptions header(boolean hasHeader) {
      header = hasHeader ? 1 : -1;
      return this;
    }

    /** The character between cells. */
    public CsvOptions separator(char character) {
      separator = ascii(character);
      return this;
    }

    /** The decimal mark, '.' or ','. */
    public CsvOptions decimal(char character) {
      decimal = ascii(character);
      return this;
    }

    /** How many lines to leave out at the start. */
    public CsvOptions skipLines(long count) {
      skipLines = count;
      return this;
    }

    private static char ascii(char character) {
      if (character > 127) {
        throw new TandemException.BadParams("a separator or a decimal mark must be ASCII, not " + character);
      }
      return character;
    }
  }

  /** Keeps a copy of the names. */
  public Table {
    Require.nonNull(values, "values");
    Require.nonNull(names, "names").forEach(name -> Require.nonNull(name, "a name"));
    names = List.copyOf(names);
  }

  /** Reads a UTF-8 file. Blank rows and a title above the header are left out, and an empty cell is NaN. */
  public static Table loadCsv(Path path) {
    return loadCsv(path, new CsvOptions());
  }

  /** The same with options. */
  public static Table loadCsv(Path path, CsvOptions options) {
    return load(Native.encode(path), null, options);
  }

  /** The same for a file's contents. */
  public static Table loadCsv(byte[] bytes, CsvOptions options) {
    return load(null, Require.nonNull(bytes, "bytes"), options);
  }

  /** A view of the one column with this name. */
  public NDArray column(String name) {
    int place = names.indexOf(Require.nonNull(name, "name"));
    if (place < 0 || place != names.lastIndexOf(name)) {
      throw new TandemException.BadInput(
          "the table has " + (place < 0 ? "no column" : "several columns") + " named '" + name + "'");
    }
    return values.getColumn(place);
  }

  /**
   * Writes a CSV file, in which the names stay text for a spreadsheet. An existing file is replaced once the new one
   * is whole.
   */
  public void saveCsv(Path path) {
    values.run(handle -> Native.saveCsv(Native.encode(path), handle, encoded(names)));
  }

  /** The contents of such a file. */
  public byte[] toCsv() {
    try (NDArray contents = NDArray.adopt(values.with(handle -> Native.saveCsv(null, handle, encoded(names))))) {
      return contents.toByteArray();
    }
  }

  @Override
  public void close() {
    values.close();
  }

  private static byte[][] encoded(List<String> texts) {
    return texts.stream().map(text -> Native.encode(text, "a name")).toArray(byte[][] ::new);
  }

  private static Table load(byte[] path, byte[] bytes, CsvOptions options) {
    Require.nonNull(options, "options");
    long[] numbers = {options.dtype.code, options.header, options.separator, options.decimal, options.skipLines};
    byte[][] names = Native.loadCsv(path, bytes, encoded(Arrays.asList(options.columns)), numbers);
    return new Table(NDArray.adopt(numbers[0]), Arrays.stream(names).map(Native::decode).toList());
  }
}
