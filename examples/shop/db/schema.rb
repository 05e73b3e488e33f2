ActiveRecord::Schema[8.1].define(version: 2026_05_04_091500) do
  enable_extension "pg_catalog.plpgsql"

  create_table "customers", force: :cascade do |t|
    t.datetime "created_at", null: false
    t.string "email", null: false
    t.string "name", null: false
    t.index "lower((email)::text)", name: "index_customers_on_lower_email", unique: true
  end

  create_table "line_items", force: :cascade do |t|
    t.bigint "order_id", null: false
    t.integer "price_cents", null: false, comment: "At the time of the order"
    t.bigint "product_id", null: false
    t.integer "quantity", default: 1, null: false
    t.index ["order_id", "product_id"], name: "index_line_items_on_order_id_and_product_id", unique: true
    t.check_constraint "quantity > 0", name: "line_items_quantity_positive"
  end

  create_table "orders", force: :cascade do |t|
    t.datetime "created_at", null: false
    t.bigint "customer_id", null: false
    t.string "number", limit: 12, null: false
    t.integer "status", default: 0, null: false
    t.index ["customer_id"], name: "index_orders_on_customer_id"
    t.index ["number"], name: "index_orders_on_number", unique: true
  end

  create_table "products", force: :cascade do |t|
    t.jsonb "details", default: {}, null: false
    t.string "name", null: false
    t.integer "price_cents", null: false
    t.string "sku", null: false
  end

  create_table "reviews", force: :cascade do |t|
    t.text "body"
    t.bigint "customer_id"
    t.bigint "product_id", null: false
    t.integer "stars", limit: 2, null: false
    t.index ["customer_id"], name: "index_reviews_on_customer_id"
    t.index ["product_id"], name: "index_reviews_on_product_id"
  end

  add_foreign_key "line_items", "orders", on_delete: :cascade
  add_foreign_key "line_items", "products"
  add_foreign_key "orders", "customers"
  add_foreign_key "reviews", "products", on_delete: :cascade
end
