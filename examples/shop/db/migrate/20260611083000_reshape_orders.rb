# db/schema.rb does not show this one yet. `laranex lint --severity info` says what it risks.
class ReshapeOrders < ActiveRecord::Migration[8.1]
  def change
    rename_column :orders, :number, :reference
    add_index :orders, :status
    add_column :order, :note, :text
  end
end
