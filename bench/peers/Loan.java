import java.util.List;

/** The event of every workload, as in drivers/tally.hpp. Public fields are Jackson's fastest binding. */
public final class Loan {
  public static final class Item {
    public String isbn;
    public String title;
    public int days;
  }

  public int id;
  public int member;
  public long sentAt;
  public long fine;
  public boolean flaky;
  public String branch;
  public List<Item> items;
  public String note;
}
